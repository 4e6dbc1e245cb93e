#pragma once

#include <memory>

#include "base/array.h"
#include "functions/aggregate_function.h"

namespace thresher {

/// Counts the rows in which the argument, if there is one, is not NULL. Its state is a BIGINT.
std::unique_ptr<Accumulator> make_count();
/// Counts the distinct values that are not NULL. It is quick while all groups together have no more than
/// `kMostMaskedValues`.
std::unique_ptr<Accumulator> make_distinct_count(const LogicalType& type);
inline constexpr size_t kMostMaskedValues = 64;
/// Sums doubles, or signed integers and decimals in 128 bits. Its state has the result's type.
std::unique_ptr<Accumulator> make_sum(LogicalType result);
/// Averages intervals, times, timestamps or durations. Its state has `time_average_width` columns.
std::unique_ptr<Accumulator> make_time_average(LogicalType type);
size_t time_average_width(LogicalType type);

enum class Choice : uint8_t { Least, Greatest, Any };

/// Keeps one value that is not NULL. Its state has the argument's type.
std::unique_ptr<Accumulator> make_chooser(Choice choice, LogicalType type);

/// Passes `inner` only the rows in which an extra argument is not NULL. `inner` must not need a row for each
/// new group.
std::unique_ptr<Accumulator> make_filtered(std::unique_ptr<Accumulator> inner);

/// Makes `result` a flat copy of the given rows, with NULL for `kNoRow`. Overwrites `rows`.
void take_or_null(const Vector& column, std::span<uint32_t> rows, Vector& result);

/// The group of each row, also where there is only group 0.
inline const uint32_t* ids_of(GroupIds groups) { return groups.ids != nullptr ? groups.ids : zero_indices(); }

/// Adds `value_of(i)` to the total of each row's group.
template <typename ValueOf, typename State>
void add_by_group(ValueOf value_of, GroupIds groups, const Array<State>& totals) {
  constexpr size_t kPrefetchDistance = 48;
  // Larger states do not stay in the L2 cache beside those of other aggregates.
  constexpr size_t kNearBytes = size_t{512} << 10;
  State* sums = totals.data();
  const uint32_t* ids = ids_of(groups);
  size_t i = 0;
  for (const bool is_far = totals.size() * sizeof(State) > kNearBytes;
       is_far && i + kPrefetchDistance < groups.count; ++i) {
    __builtin_prefetch(sums + ids[i + kPrefetchDistance]);
    sums[ids[i]] += value_of(i);
  }
#pragma unroll 4
  for (; i < groups.count; ++i) sums[ids[i]] += value_of(i);
}

/// Leaves out the rows in which an argument is NULL.
class NullStripper {
 public:
  /// Returns the values that are not NULL, flat and valid until the next call, and narrows `groups` to match.
  const Vector& strip(const Vector& argument, GroupIds& groups);
  /// The groups of the remaining rows.
  GroupIds groups_of_valid_rows(const Vector& argument, GroupIds groups);

 private:
  Buffer rows_;
  Buffer ids_;
  Vector values_;
};

/// Which groups have had a value. Costs nothing per row until the first NULL.
class SeenGroups {
 public:
  void resize(size_t group_count);
  /// Records an update, of which only `groups` had a value. `complete` says that this is every row.
  void note(GroupIds groups, bool complete);
  /// Makes NULL the entries of `result` whose groups, listed or counted from `first`, have had none.
  void apply(const uint32_t* groups, size_t first, Vector& result) const;

 private:
  size_t group_count_ = 0;
  /// While `flags_` is unused, exactly the groups below this have had a value.
  size_t seen_prefix_ = 0;
  bool uses_flags_ = false;
  Array<uint8_t> flags_;
};

}  // namespace thresher
