#include <algorithm>
#include <array>
#include <cmath>

#include "functions/aggregate/collector.h"
#include "functions/aggregate/table.h"
#include "functions/nested_vectors.h"
#include "kernels/group_table.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "types/value.h"

namespace thresher {

namespace {

/// From each group's distinct values and their counts, in the order in which the values first came.
using Reduce = std::function<Vector(GroupedRows frequencies)>;

/// Counts the values of all groups in one hash table.
class Frequencies final : public Collector {
 public:
  Frequencies(LogicalType type, Reduce reduce)
      : Collector(std::array<LogicalType, 2>{type, TypeId::UBigInt}),
        reduce_(std::move(reduce)),
        table_({TypeId::UInteger, type}, false) {}

  void resize(size_t group_count) override {
    Collector::resize(group_count);
    if (group_count > 0) return;
    table_.take_keys();
    counts_ = {};
    arrivals_ = {};
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    add(std::array{arguments[0], one_}, groups);
  }

 private:
  void add(std::span<const Vector> columns, GroupIds groups) override {
    const Rows rows = valid_rows(columns[0], Rows::all(groups.count), scratch_rows_.data());
    if (rows.count == 0) return;
    std::array<Vector, 2> keys{Vector(), columns[0]};
    keys[0].borrow(TypeId::UInteger, ids_of(groups), groups.count, {});
    table_.find_or_add(keys, rows, pairs_.data());
    counts_.resize(table_.size(), 0);
    for (const uint32_t row : rows) {
      if (counts_[pairs_[row]] == 0) arrivals_.push_back(pairs_[row]);
      counts_[pairs_[row]] += columns[1].at<uint64_t>(row);
    }
  }

  GroupedRows take_states() override {
    std::vector<Vector> columns = table_.take_keys();
    columns.emplace_back().borrow(TypeId::UBigInt, counts_.data(), counts_.size(), counts_.buffer());
    for (Vector& column : columns)
      take(std::exchange(column, Vector()), arrivals_.data(), arrivals_.size(), column);
    return group_rows({columns[1], columns[2]}, {columns[0].values<uint32_t>(), arrivals_.size()},
                      group_count());
  }

  Vector reduce(GroupedRows states) override { return reduce_(std::move(states)); }

  Reduce reduce_;
  /// Numbers the pairs of a group and a value.
  GroupTable table_;
  Array<uint64_t> counts_;
  /// The pairs in the order of their first rows.
  Array<uint32_t> arrivals_;
  Array<uint32_t> pairs_{kBatchCapacity};
  const Vector one_ = Vector::constant(Value::integer(TypeId::UBigInt, 1));
};

/// Gives `inner` each group's rows in the order of their keys, which follow the one value.
class Ordered final : public Collector {
 public:
  Ordered(std::span<const LogicalType> types, std::vector<SortKey> keys, std::unique_ptr<Accumulator> inner)
      : Collector(types), keys_(std::move(keys)), inner_(std::move(inner)) {}

 private:
  void add(std::span<const Vector> columns, GroupIds groups) override {
    keep(columns, Rows::all(groups.count), ids_of(groups));
  }

  Vector reduce(GroupedRows states) override {
    states.sort(keys_);
    Array<uint32_t> owners;
    for (uint32_t group = 0; group < group_count(); ++group) owners.resize(states.ends[group], group);
    inner_->resize(group_count());
    for (size_t first = 0; first < owners.size(); first += kBatchCapacity) {
      const size_t count = std::min(kBatchCapacity, owners.size() - first);
      inner_->update(std::array{states.columns[0].entries(first, count)}, {&owners[first], count});
    }
    ColumnBuilder results(states.columns[0].type());
    Vector piece;
    for (size_t first = 0; first < group_count(); first += kBatchCapacity) {
      inner_->finalize(first, std::min(kBatchCapacity, group_count() - first), piece);
      results.append_all(piece, piece.entry_count());
    }
    inner_->resize(0);
    return results.finish();
  }

  std::vector<SortKey> keys_;
  std::unique_ptr<Accumulator> inner_;
};

std::span<const uint64_t> counts_of(const GroupedRows& frequencies, size_t group) {
  return {frequencies.columns[1].values<uint64_t>() + frequencies.start(group), frequencies.size(group)};
}

Vector modes_of(const GroupedRows& frequencies) {
  Array<uint32_t> rows(frequencies.group_count(), kNoRow);
  for (size_t group = 0; group < rows.size(); ++group) {
    if (const auto counts = counts_of(frequencies, group); !counts.empty())
      rows[group] = frequencies.start(group) + (std::ranges::max_element(counts) - counts.begin());
  }
  Vector modes;
  take_or_null(frequencies.columns[0], rows, modes);
  return modes;
}

Vector entropies_of(const GroupedRows& frequencies) {
  Vector entropies;
  auto* out = entropies.reset<double>(TypeId::Double, frequencies.group_count());
  for (size_t group = 0; group < frequencies.group_count(); ++group) {
    double total = 0;
    for (const uint64_t count : counts_of(frequencies, group)) total += static_cast<double>(count);
    out[group] = 0;
    for (const uint64_t count : counts_of(frequencies, group))
      out[group] += static_cast<double>(count) / total * std::log2(total / static_cast<double>(count));
  }
  return entropies;
}

bool count_values(AggregateFunction& function, LogicalType result, const Reduce& reduce) {
  function.result_type = result;
  function.is_holistic = true;
  function.state_width = 2;
  function.make_accumulator = [type = function.parameter_types[0], reduce] {
    return std::make_unique<Frequencies>(type, reduce);
  };
  return true;
}

bool bind_mode(AggregateFunction& function, const AggregateForm& form) {
  count_values(function, function.parameter_types[0], modes_of);
  if (form.order.empty()) return true;
  function.state_width = function.parameter_types.size();
  function.make_accumulator = [types = function.parameter_types, form, make = function.make_accumulator] {
    return std::make_unique<Ordered>(types, sort_keys_of(form, 1), make());
  };
  return true;
}

bool bind_entropy(AggregateFunction& function, const AggregateForm& /*form*/) {
  function.is_count = true;
  return count_values(function, TypeId::Double, entropies_of);
}

bool bind_histogram(AggregateFunction& function, const AggregateForm& /*form*/) {
  const LogicalType map = LogicalType::map(function.parameter_types[0], TypeId::UBigInt);
  return count_values(function, map, [map](GroupedRows frequencies) {
    frequencies.sort(std::array{SortKey{0}});
    Vector entries(map.children()[0].type);
    make_structs(frequencies.columns, frequencies.row_count(), entries);
    return frequencies.lists_of(entries, map);
  });
}

bool bind_most_frequent(AggregateFunction& function, const AggregateForm& form) {
  if (form.constants.empty()) return false;
  const LogicalType list = LogicalType::list(function.parameter_types[0]);
  return count_values(function, list, [list, limit = form.constants[0]](GroupedRows frequencies) {
    frequencies.sort(std::array{SortKey{.channel = 1, .descending = true}}, static_cast<size_t>(limit));
    return frequencies.lists_of(frequencies.columns[0], list);
  });
}

}  // namespace

void add_frequencies(AggregateTable& table) {
  table.add({"mode"}, bind_mode, {.heeds_order = true});
  table.doc("value", "The most frequent value.", "mode(x)", "2");
  table.add({"entropy"}, bind_entropy);
  table.doc("value", "The entropy of the values, in bits.", "round(entropy(x), 3)", "0.918");
  table.add({"histogram"}, bind_histogram);
  table.doc("value", "A map from each value to its count.", "histogram(x)", "{1=1, 2=2}");
  table.add({"approx_top_k"}, bind_most_frequent, {.constant = AggregateSyntax::Constant::Count});
  table.doc("value, k", "The `k` most frequent values.", "approx_top_k(x, 1)", "[2]");
}

}  // namespace thresher
