#include "io/table/row_group.h"

#include "kernels/compare.h"

namespace thresher {

namespace {

ColumnStatistics statistics_of(const Vector& column) {
  ColumnStatistics statistics{.null_count = 0};
  for (size_t row = 0; column.may_have_nulls() && row < column.entry_count(); ++row)
    *statistics.null_count += column.is_null(row);
  if (!column.type().fits_int64()) return statistics;
  if (const IntegerRange range = integer_range(column, column.entry_count()); !range.is_empty()) {
    statistics.min = Value::integer(column.type(), range.min);
    statistics.max = Value::integer(column.type(), range.max);
  }
  return statistics;
}

}  // namespace

RowGroup::Column RowGroup::Column::of(Vector values) {
  ColumnStatistics statistics = statistics_of(values);
  RowSet rows{.row_count = values.entry_count()};
  rows.columns.push_back(std::move(values));
  return {Page::make(std::move(rows)), std::move(statistics)};
}

size_t RowGroup::bytes() const {
  size_t total = 0;
  for (const Column& column : columns) total += column.page->bytes();
  return total;
}

std::vector<Vector> RowGroup::read() const {
  std::vector<Vector> values;
  for (const Column& column : columns) values.push_back(column.read());
  return values;
}

}  // namespace thresher
