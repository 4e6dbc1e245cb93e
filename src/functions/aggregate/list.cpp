#include <algorithm>
#include <numeric>

#include "functions/aggregate/accumulators.h"
#include "kernels/column_builder.h"
#include "kernels/nested_rows.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

namespace {

/// Appends every item to one column, beside its group, and sorts them by group only when they are asked for.
class ListCollector final : public Accumulator {
 public:
  explicit ListCollector(LogicalType type) : type_(type), items_(type.children()[0].type) {}

  void resize(size_t group_count) override {
    group_count_ = group_count;
    if (group_count == 0) grouped_ = Grouped();
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const Rows rows = arguments.size() > 1 ? valid_rows(arguments[1], Rows::all(groups.count), rows_.data())
                                           : Rows::all(groups.count);
    items_.append(arguments[0], rows);
    for (const uint32_t row : rows) owners_.push_back(group_of(groups, row));
  }

  void merge(std::span<const Vector> states, GroupIds groups) override {
    const Rows rows = valid_rows(states[0], Rows::all(groups.count), rows_.data());
    for (ListItems items(states[0].values<NestedEntry>(), rows.indices, rows.count); items.next();) {
      items_.append(states[0].children()[0], items.rows(), items.size());
      for (const uint32_t place : std::span(items.places(), items.size()))
        owners_.push_back(group_of(groups, rows[place]));
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    write(groups.data(), 0, groups.size(), columns.emplace_back());
  }
  void finalize(size_t first, size_t count, Vector& result) override {
    write(identity_indices(), first, count, result);
  }

 private:
  struct Grouped {
    Vector items;
    /// Where each group's items end.
    Array<uint32_t> ends;
  };

  static uint32_t group_of(GroupIds groups, size_t row) {
    return groups.ids != nullptr ? groups.ids[row] : 0;
  }

  /// A counting sort, which keeps the order of a group's items.
  void group_items() {
    const Array<uint32_t> owners = std::move(owners_);
    Array<uint32_t> places(group_count_, 0);
    for (const uint32_t group : owners) ++places[group];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
    grouped_.items = items_.finish();
    if (std::ranges::is_sorted(owners)) {
      for (const uint32_t group : owners) ++places[group];
    } else {
      const Array<uint32_t> order(owners.size());
      for (uint32_t item = 0; item < owners.size(); ++item) order[places[owners[item]]++] = item;
      take(std::exchange(grouped_.items, Vector()), order.data(), order.size(), grouped_.items);
    }
    grouped_.ends = std::move(places);
  }

  void write(const uint32_t* groups, size_t first, size_t count, Vector& result) {
    if (grouped_.ends.empty()) group_items();
    auto* lists = result.reset<NestedEntry>(type_, count);
    result.set_children({grouped_.items});
    for (size_t i = 0; i < count; ++i) {
      const size_t group = first + groups[i];
      const uint32_t start = group == 0 ? 0 : grouped_.ends[group - 1];
      lists[i] = {start, {grouped_.ends[group] - start}};
      if (lists[i].length == 0) result.set_null(i);
    }
  }

  LogicalType type_;
  size_t group_count_ = 0;
  ColumnBuilder items_;
  Array<uint32_t> owners_;
  Grouped grouped_;
  Array<uint32_t> rows_{kBatchCapacity};
};

}  // namespace

std::unique_ptr<Accumulator> make_list_collector(LogicalType list) {
  return std::make_unique<ListCollector>(list);
}

}  // namespace thresher
