#include "storage/row_group.h"

#include <numeric>

#include "kernels/column_builder.h"
#include "storage/column_encoder.h"
#include "storage/column_statistics.h"

namespace thresher {

ColumnPatch::ColumnPatch(const ChunkHandle& patched, ChunkHandlePtr changed_rows, ChunkHandlePtr new_values)
    : rows(std::move(changed_rows)), values(std::move(new_values)) {
  SummaryBuilder both;
  both.add(patched.row_count, patched.statistics, {});
  both.add(values->row_count, values->statistics, {});
  ColumnSummary summary = both.finish();
  statistics = {std::move(summary.min), std::move(summary.max)};
  if (summary.null_count == 0) statistics.null_count = 0;
}

Vector RowGroup::Column::read() const {
  Vector stored = values->chunk()->read();
  if (!patch) return stored;
  const Array<uint32_t> rows = read_numbers(patch->rows);
  return with_rows_replaced(stored, {rows.data(), rows.size()}, patch->values->chunk()->read());
}

Array<uint32_t> RowGroup::live_positions() const {
  const Array<uint32_t> gone = read_numbers(deleted);
  Array<uint32_t> live(live_rows());
  const uint32_t* next_gone = gone.begin();
  for (uint32_t row = 0, count = 0; row < row_count; ++row) {
    if (next_gone != gone.end() && *next_gone == row) {
      ++next_gone;
    } else {
      live[count++] = row;
    }
  }
  return live;
}

bool RowGroup::has_changes() const {
  return deleted ||
         std::ranges::any_of(columns, [](const Column& column) { return column.patch != nullptr; });
}

size_t RowGroup::bytes() const {
  size_t total = 0;
  for (const Column& column : columns) total += column.values->decoded_bytes;
  return total;
}

ColumnStatistics RowGroup::statistics(size_t column) const {
  const Column& stored = columns[column];
  ColumnStatistics known = stored.patch ? stored.patch->statistics : stored.values->statistics;
  known.is_exact &= !deleted;
  return known;
}

Vector with_rows_replaced(const Vector& values, std::span<const uint32_t> rows, const Vector& replacements) {
  const size_t count = values.entry_count();
  if (rows.size() == count) return replacements;
  ColumnBuilder both(values.type());
  both.append_all(replacements, rows.size());
  both.append_all(values, count);
  const Array<uint32_t> sources(count);
  std::iota(sources.begin(), sources.end(), static_cast<uint32_t>(rows.size()));
  for (uint32_t i = 0; i < rows.size(); ++i) sources[rows[i]] = i;
  return copy_rows(both.finish(), {sources.data(), count});
}

}  // namespace thresher
