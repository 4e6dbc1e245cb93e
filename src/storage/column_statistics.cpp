#include "storage/column_statistics.h"

#include <algorithm>

#include "base/array.h"
#include "kernels/compare.h"
#include "kernels/hash.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "vector/key_order.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

/// Statistics are not charged to the memory limit.
constexpr size_t kLongestBound = 256;

uint64_t count_null_rows(const Vector& column, size_t count) {
  uint64_t nulls = 0;
  if (column.is_flat()) {
    for_each_null(column, count, [&](size_t /*row*/) { ++nulls; });
    return nulls;
  }
  for (size_t row = 0; column.may_have_nulls() && row < count; ++row) nulls += column.is_null(row) ? 1 : 0;
  return nulls;
}

/// A flat vector of the entries to which the rows of a dictionary refer.
Vector used_entries(const Vector& dictionary, size_t count) {
  const Array<uint8_t> is_used(dictionary.entry_count(), 0);
  for (const uint32_t entry : std::span(dictionary.indices(), count)) is_used[entry] = 1;
  Array<uint32_t> used;
  for (uint32_t entry = 0; entry < is_used.size(); ++entry) {
    if (is_used[entry] != 0) used.push_back(entry);
  }
  Vector entries;
  take(dictionary.entries(0, dictionary.entry_count()), used.data(), used.size(), entries);
  return entries;
}

/// The column is flat, and has a value that is not NULL.
void set_bounds(const Vector& column, ColumnStatistics& statistics) {
  const size_t count = column.entry_count();
  if (column.type().fits_int64()) {
    const IntegerRange range = integer_range(column, count);
    statistics.min = Value::integer(column.type(), range.min);
    statistics.max = Value::integer(column.type(), range.max);
    return;
  }
  dispatch_physical(column.type().physical(), [&]<typename T>() {
    const T* values = column.values<T>();
    size_t row = 0;
    while (column.is_null_entry(row)) ++row;
    size_t least = row;
    size_t greatest = row;
    for (T min = values[row], max = min; row < count; ++row) {
      if (column.is_null_entry(row)) continue;
      if (key_less(max, values[row])) {
        max = values[greatest = row];
      } else if (key_less(values[row], min)) {
        min = values[least = row];
      }
    }
    const auto bound = [&](size_t entry) {
      const bool is_long = column.type().is_string() && column.at<StringView>(entry).size() > kLongestBound;
      return is_long ? Value() : column.value_at(entry);
    };
    statistics.min = bound(least);
    statistics.max = bound(greatest);
  });
}

/// The column has no NULLs.
ValueOrder order_of_rows(const Vector& column, size_t count) {
  return dispatch_physical(column.type().physical(), [&]<typename T>() {
    bool is_strict = true;
    for (size_t row = 1; row < count; ++row) {
      const T& before = column.at<T>(row - 1);
      if (key_less(column.at<T>(row), before)) return ValueOrder::Unknown;
      is_strict = is_strict && key_less(before, column.at<T>(row));
    }
    return is_strict ? ValueOrder::StrictlyAscending : ValueOrder::Ascending;
  });
}

DistinctSketch sketch_values(const Vector& flat) {
  DistinctCounter counter;
  std::array<uint32_t, kBatchCapacity> valid;
  std::array<uint64_t, kBatchCapacity> hashes;
  for (size_t first = 0; first < flat.entry_count(); first += kBatchCapacity) {
    const Vector part = flat.entries(first, std::min(kBatchCapacity, flat.entry_count() - first));
    const Rows rows = valid_rows(part, Rows::all(part.entry_count()), valid.data());
    hash_keys({&part, 1}, std::array<size_t, 1>{}, rows, hashes.data());
    counter.add_hashes({hashes.data(), rows.count});
  }
  return counter.sketch();
}

}  // namespace

ColumnStatistics compute_statistics(const Vector& column, size_t count, DistinctSketch& sketch) {
  ColumnStatistics statistics{.null_count = count_null_rows(column, count), .is_exact = true};
  sketch.clear();
  if (column.type().is_nested() || statistics.null_count == count) return statistics;
  const Vector values = column.is_flat() ? column : used_entries(column, count);
  set_bounds(values, statistics);
  sketch = sketch_values(values);
  if (statistics.null_count == 0) statistics.order = order_of_rows(column, count);
  return statistics;
}

void SummaryBuilder::add(uint64_t row_count, const ColumnStatistics& part, const DistinctSketch& sketch) {
  total_.is_exact &= part.is_exact;
  const uint64_t nulls = part.null_count.value_or(0);
  total_.null_count =
      total_.null_count && part.null_count ? std::optional(*total_.null_count + nulls) : std::nullopt;
  total_.order = std::min(total_.order, part.order);
  if (nulls == row_count) return;
  distinct_.merge(sketch);
  if (std::exchange(value_count_, value_count_ + row_count - nulls) == 0) {
    total_.min = part.min;
    total_.max = part.max;
    return;
  }
  const auto seam =
      total_.max.is_null() || part.min.is_null() ? std::weak_ordering::greater : total_.max.compare(part.min);
  if (seam >= 0)
    total_.order = std::min(total_.order, seam == 0 ? ValueOrder::Ascending : ValueOrder::Unknown);
  // A bound that is unknown in one row group is unknown in all.
  if (!total_.min.is_null() && (part.min.is_null() || part.min.compare(total_.min) < 0))
    total_.min = part.min;
  if (!total_.max.is_null() && (part.max.is_null() || part.max.compare(total_.max) > 0))
    total_.max = part.max;
}

ColumnSummary SummaryBuilder::finish() const {
  ColumnSummary summary{total_};
  const auto values = static_cast<double>(value_count_);
  if (total_.order == ValueOrder::StrictlyAscending) {
    summary.distinct = values;
  } else if (const double estimate = distinct_.estimate(); estimate > 0) {
    summary.distinct = std::min(estimate, values);
  }
  return summary;
}

}  // namespace thresher
