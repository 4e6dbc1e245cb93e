#include <algorithm>
#include <array>

#include "functions/aggregate/accumulators.h"
#include "kernels/column_builder.h"
#include "kernels/nested_compare.h"
#include "kernels/select.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"
#include "vector/key_order.h"
#include "vector/physical_dispatch.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

template <typename T>
class Chooser final : public Accumulator {
 public:
  Chooser(Choice choice, LogicalType type) : choice_(choice), strings_(type) {}

  void resize(size_t group_count) override {
    if (group_count == 0) strings_ = Vector(strings_.type());
    chosen_.resize(group_count, T{});
    seen_.resize(group_count, 0);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    if (groups.ids == nullptr && seen_[0] != 0)
      return challenge(arguments[0], arguments[0].is_constant() ? 1 : groups.count);
    const T* values = nulls_.strip(arguments[0], groups).template values<T>();
    switch (choice_) {
      case Choice::Least:
        return choose(values, groups, [](const T& next, const T& held) { return key_less(next, held); });
      case Choice::Greatest:
        return choose(values, groups, [](const T& next, const T& held) { return key_less(held, next); });
      case Choice::Any:
        return choose(values, groups, [](const T& /*next*/, const T& /*held*/) { return false; });
    }
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    write(groups.data(), 0, groups.size(), columns.emplace_back());
  }
  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }
  void finalize(size_t first, size_t count, Vector& result) override {
    write(identity_indices(), first, count, result);
  }

 private:
  /// Equal strings take the longest to order, and are common.
  static bool is_same_view(const T& left, const T& right) {
    if constexpr (std::is_same_v<T, StringView>)
      return ((left.head() ^ right.head()) | (left.tail() ^ right.tail())) == 0;
    return false;
  }

  /// Without groups, few rows beat the value that is held. So each is compared with that, and does not wait
  /// for the row before it.
  void challenge(const Vector& column, size_t count) {
    if (choice_ == Choice::Least)
      challenge(column, count, [](const T& next, const T& held) { return key_less(next, held); });
    if (choice_ == Choice::Greatest)
      challenge(column, count, [](const T& next, const T& held) { return key_less(held, next); });
  }

  template <typename Better>
  void challenge(const Vector& column, size_t count, Better better) {
    if (column.dictionary_id() != 0 && 4 * column.entry_count() < count && !column.may_have_nulls() &&
        std::none_of(column.values<T>(), column.values<T>() + column.entry_count(),
                     [&](const T& entry) { return better(entry, chosen_[0]); }))
      return;
    const T* values = flatten(column, count, flat_).template values<T>();
    std::array<uint8_t, kBatchCapacity> wins;
    const bool has_winner = run_for_cpu([=, held = chosen_[0], flags = wins.data()] {
      uint8_t any = 0;
      for (size_t i = 0; i < count; ++i)
        any |= flags[i] = !is_same_view(values[i], held) && better(values[i], held) ? 1 : 0;
      return any != 0;
    });
    if (!has_winner) return;
    Rows rows{rows_.data(), select_flagged(wins.data(), true, Rows::all(count), rows_.data())};
    rows = valid_rows(column, rows, rows_.data());
    if (rows.count == 0) return;
    Vector winners;
    choose(gathered(column, rows, winners).template values<T>(), {nullptr, rows.count}, better);
  }

  template <typename Better>
  void choose(const T* values, GroupIds groups, Better better) {
    const uint32_t* ids = groups.ids;
    T best;
    if (ids == nullptr && groups.count > 0) {
      best = values[0];
      for (size_t i = 1; i < groups.count; ++i) best = better(values[i], best) ? values[i] : best;
      values = &best;
      ids = zero_indices();
      groups.count = 1;
    }
    T* chosen = chosen_.data();
    uint8_t* seen = seen_.data();
    for (size_t i = 0; i < groups.count; ++i) {
      const uint32_t group = ids[i];
      chosen[group] = seen[group] == 0 || better(values[i], chosen[group]) ? values[i] : chosen[group];
      seen[group] = 1;
    }
    if constexpr (std::is_same_v<T, StringView>) {
      // Only the batch's winners are copied.
      for (size_t i = 0; i < groups.count; ++i) {
        if (!values[i].is_inline() && chosen[ids[i]].tail() == values[i].tail() &&
            chosen[ids[i]].head() == values[i].head()) {
          chosen[ids[i]] = strings_.heap().add(values[i]);
        }
      }
    }
  }

  void write(const uint32_t* groups, size_t first, size_t count, Vector& result) const {
    T* out = result.reset<T>(strings_.type(), count);
    result.share_contents_of(strings_);
    for (size_t i = 0; i < count; ++i) {
      out[i] = chosen_[first + groups[i]];
      if (seen_[first + groups[i]] == 0) result.set_null(i);
    }
  }

  Choice choice_;
  Array<T> chosen_;
  Array<uint8_t> seen_;
  /// Has no entries; owns the copied strings.
  Vector strings_;
  NullStripper nulls_;
  Vector flat_;
  Array<uint32_t> rows_{kBatchCapacity};
};

/// Each batch's winners are copied to one column, and a group holds a place in it.
class NestedChooser final : public Accumulator {
 public:
  NestedChooser(Choice choice, LogicalType type) : choice_(choice), copies_(type) {}

  void resize(size_t group_count) override {
    if (group_count == 0) copies_.finish();
    places_.resize(group_count, kNone);
    challengers_.resize(group_count, kNone);
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    const Vector& values = nulls_.strip(arguments[0], groups);
    const uint32_t* ids = ids_of(groups);
    for (uint32_t row = 0; row < groups.count; ++row) {
      uint32_t& challenger = challengers_[ids[row]];
      if (challenger == kNone || is_better(values, row, values, challenger)) challenger = row;
    }
    const Vector held = copies_.view();
    std::vector<uint32_t> winners;
    for (const uint32_t group : std::span(ids, groups.count)) {
      const uint32_t row = std::exchange(challengers_[group], kNone);
      if (row == kNone || (places_[group] != kNone && !is_better(values, row, held, places_[group])))
        continue;
      places_[group] = static_cast<uint32_t>(copies_.size() + winners.size());
      winners.push_back(row);
    }
    copies_.append(values, winners.data(), winners.size());
  }

  void export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) override {
    write(groups.data(), 0, groups.size(), columns.emplace_back());
  }
  void merge(std::span<const Vector> states, GroupIds groups) override { update(states, groups); }
  void finalize(size_t first, size_t count, Vector& result) override {
    write(identity_indices(), first, count, result);
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  bool is_better(const Vector& next, size_t next_entry, const Vector& held, size_t held_entry) const {
    if (choice_ == Choice::Any) return false;
    const int order = compare_nested_entries(next, next_entry, held, held_entry);
    return choice_ == Choice::Least ? order < 0 : order > 0;
  }

  void write(const uint32_t* groups, size_t first, size_t count, Vector& result) const {
    const Vector held = copies_.view();
    auto* out = result.reset<NestedEntry>(held.type(), count);
    result.share_contents_of(held);
    for (size_t i = 0; i < count; ++i) {
      const uint32_t place = places_[first + groups[i]];
      out[i] = place == kNone ? NestedEntry{} : held.values<NestedEntry>()[place];
      if (place == kNone) result.set_null(i);
    }
  }

  Choice choice_;
  ColumnBuilder copies_;
  Array<uint32_t> places_;
  /// During an update, each group's best row of the batch.
  Array<uint32_t> challengers_;
  NullStripper nulls_;
};

}  // namespace

std::unique_ptr<Accumulator> make_chooser(Choice choice, LogicalType type) {
  if (type.is_nested()) return std::make_unique<NestedChooser>(choice, type);
  return dispatch_physical(type.physical(), [&]<typename T>() -> std::unique_ptr<Accumulator> {
    return std::make_unique<Chooser<T>>(choice, type);
  });
}

}  // namespace thresher
