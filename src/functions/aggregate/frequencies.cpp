#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "functions/aggregate/collector.h"
#include "functions/aggregate/table.h"
#include "functions/nested_vectors.h"
#include "functions/shortcuts.h"
#include "kernels/group_cache.h"
#include "kernels/group_table.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "types/value.h"

namespace thresher {

namespace {

/// From each group's distinct values and their counts, in the order in which the values first came.
using Reduce = std::function<Vector(GroupedRows frequencies)>;

/// Counts pairs of a group and a value.
class PairCounts {
 public:
  /// Without `has_groups`, all rows are of group 0.
  PairCounts(LogicalType type, bool has_groups)
      : has_groups_(has_groups),
        table_(has_groups ? std::vector<LogicalType>{type, TypeId::UInteger} : std::vector{type}, false),
        cache_(has_groups ? 2 : 1, false) {}

  bool has_groups() const { return has_groups_; }
  size_t size() const { return table_.size(); }
  void reserve(size_t pairs) { table_.reserve(pairs); }

  /// The columns are the values, and how often each occurs.
  void add(std::span<const Vector> columns, Rows rows, const uint32_t* groups) {
    find_pairs(columns[0], rows, groups);
    counts_.resize(table_.size(), 0);
    size_t arrived = arrivals_.size();
    arrivals_.resize(table_.size());
    const auto* added = columns[1].values<uint64_t>();
    const uint32_t* entries = columns[1].indices();
    for (const uint32_t row : rows) {
      uint64_t& count = counts_[pairs_[row]];
      arrivals_[arrived] = pairs_[row];
      arrived += count == 0 ? 1 : 0;
      count += added[entries[row]];
    }
  }

  /// Moves out the columns of the values, the groups and the counts, in the order of the pairs' first rows.
  std::vector<Vector> take_columns() {
    std::vector<Vector> columns = table_.take_keys();
    if (!has_groups_)
      std::fill_n(columns.emplace_back().reset<uint32_t>(TypeId::UInteger, counts_.size()), counts_.size(),
                  0);
    columns.emplace_back().borrow(TypeId::UBigInt, counts_.data(), counts_.size(), counts_.buffer());
    if (!std::ranges::is_sorted(arrivals_)) {
      for (Vector& column : columns)
        take(std::exchange(column, Vector()), arrivals_.data(), arrivals_.size(), column);
    }
    counts_ = {};
    arrivals_ = {};
    cache_.forget();
    return columns;
  }

 private:
  void find_pairs(const Vector& values, Rows rows, const uint32_t* groups) {
    Batch keys;
    keys.row_count = rows[rows.count - 1] + size_t{1};
    keys.columns = {values};
    if (has_groups_) keys.columns.emplace_back().borrow(TypeId::UInteger, groups, keys.row_count, {});
    const bool may_index = values.type().fits_int64() ? values.is_flat() : values.dictionary_id() != 0;
    if (!may_index || !takes_shortcuts() ||
        !cache_.find_or_add(keys.columns, keys, rows, table_, pairs_.data()))
      table_.find_or_add(keys.columns, rows, pairs_.data());
  }

  bool has_groups_;
  /// Numbers the pairs.
  GroupTable table_;
  GroupCache cache_;
  Array<uint64_t> counts_;
  /// The pairs in the order of their first rows.
  Array<uint32_t> arrivals_;
  Array<uint32_t> pairs_{kBatchCapacity};
};

/// Counts the values of all groups in one hash table. If there are many groups, and the table outgrows the
/// cache while nearly all values are new, it keeps the rows as they come instead, and counts them a few
/// groups at a time in the end.
class Frequencies final : public Collector {
 public:
  Frequencies(LogicalType type, Reduce reduce)
      : Collector(std::array<LogicalType, 2>{type, TypeId::UBigInt}),
        type_(type),
        reduce_(std::move(reduce)),
        pairs_(type, false) {}

  void resize(size_t group_count) override {
    Collector::resize(group_count);
    if (group_count == 0) {
      pairs_.take_columns();
      rows_ = compacted_rows_ = 0;
      keeps_rows_ = false;
    } else if (group_count > 1 && !pairs_.has_groups()) {
      const GroupedRows earlier = take_states();
      pairs_ = PairCounts(type_, true);
      count_all(earlier);
    }
  }

  void update(std::span<const Vector> arguments, GroupIds groups) override {
    add(std::array{arguments[0], one_}, groups);
  }

 private:
  static constexpr size_t kCachedPairs = 16 * kBatchCapacity;
  static constexpr size_t kManyGroups = 32;

  void add(std::span<const Vector> columns, GroupIds groups) override {
    const Rows rows = valid_rows(columns[0], Rows::all(groups.count), scratch_rows_.data());
    if (rows.count == 0) return;
    rows_ += rows.count;
    if (!keeps_rows_) {
      pairs_.add(columns, rows, ids_of(groups));
      if (group_count() >= kManyGroups && pairs_.size() > kCachedPairs && 8 * pairs_.size() > 7 * rows_)
        keep_rows(take_states());
      return;
    }
    keep(columns, rows, ids_of(groups));
    // This bounds the memory, in case the values repeat after all.
    if (rows_ <= 4 * compacted_rows_ + 32 * kCachedPairs) return;
    const GroupedRows counts = counted(take_rows());
    keeps_rows_ = size_t{2} * counts.row_count() > rows_;
    keeps_rows_ ? keep_rows(counts) : count_all(counts);
  }

  void keep_rows(const GroupedRows& counts) {
    keep(counts);
    rows_ = compacted_rows_ = counts.row_count();
    keeps_rows_ = true;
  }

  void count_all(const GroupedRows& rows) {
    for (uint32_t group = 0; group < rows.group_count();) group = count_some(rows, group);
  }

  /// Adds the rows of whole groups to the table, from this one on, until they are a batch. Returns the next
  /// group.
  uint32_t count_some(const GroupedRows& rows, uint32_t group) {
    const size_t start = rows.start(group);
    Array<uint32_t> owners;
    for (; group < rows.group_count() && owners.size() < kBatchCapacity; ++group)
      owners.resize(rows.ends[group] - start, group);
    pairs_.reserve(std::min(owners.size(), kCachedPairs));
    for (size_t first = 0; first < owners.size(); first += kBatchCapacity) {
      const size_t count = std::min(kBatchCapacity, owners.size() - first);
      pairs_.add(std::array{rows.columns[0].entries(start + first, count),
                            rows.columns[1].entries(start + first, count)},
                 Rows::all(count), &owners[first]);
    }
    return group;
  }

  GroupedRows take_states() override {
    if (keeps_rows_) return take_rows();
    const size_t count = pairs_.size();
    const std::vector<Vector> columns = pairs_.take_columns();
    return group_rows({columns[0], columns[2]}, {columns[1].values<uint32_t>(), count}, group_count());
  }

  Vector reduce(GroupedRows states) override {
    return reduce_(keeps_rows_ ? counted(states) : std::move(states));
  }

  /// Adds up the counts of each group's equal values.
  GroupedRows counted(const GroupedRows& rows) {
    ColumnBuilder values(type_);
    ColumnBuilder counts(TypeId::UBigInt);
    Array<uint32_t> ends(rows.group_count(), 0);
    for (uint32_t group = 0; group < rows.group_count();) {
      group = count_some(rows, group);
      const size_t count = pairs_.size();
      const std::vector<Vector> columns = pairs_.take_columns();
      for (size_t i = 0; i < count; ++i)
        ends[columns[1].values<uint32_t>()[i]] = static_cast<uint32_t>(values.size() + i + 1);
      values.append_all(columns[0], count);
      counts.append_all(columns[2], count);
    }
    for (size_t group = 1; group < ends.size(); ++group) ends[group] = std::max(ends[group], ends[group - 1]);
    return {{values.finish(), counts.finish()}, std::move(ends)};
  }

  LogicalType type_;
  Reduce reduce_;
  PairCounts pairs_;
  bool keeps_rows_ = false;
  size_t rows_ = 0;
  size_t compacted_rows_ = 0;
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
    // Most counts are the same as the one before.
    uint64_t last_count = 0;
    double term = 0;
    for (const uint64_t count : counts_of(frequencies, group)) {
      if (std::exchange(last_count, count) != count)
        term = static_cast<double>(count) / total * std::log2(total / static_cast<double>(count));
      out[group] += term;
    }
  }
  return entropies;
}

/// Keeps the `limit` most frequent values of each group, in that order. Of a tie, the first to come is first.
void keep_most_frequent(GroupedRows& frequencies, size_t limit) {
  const auto* counts = frequencies.columns[1].values<uint64_t>();
  Array<uint32_t> kept;
  uint32_t start = 0;
  for (uint32_t& end : frequencies.ends) {
    const size_t first = kept.size();
    kept.resize(first + std::min<size_t>(limit, end - start));
    std::ranges::partial_sort_copy(
        std::views::iota(std::exchange(start, end), end), std::span(kept).subspan(first),
        [counts](uint32_t a, uint32_t b) { return counts[a] != counts[b] ? counts[a] > counts[b] : a < b; });
    end = static_cast<uint32_t>(kept.size());
  }
  for (Vector& column : frequencies.columns)
    take(std::exchange(column, Vector()), kept.data(), kept.size(), column);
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
    keep_most_frequent(frequencies, static_cast<size_t>(limit));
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
