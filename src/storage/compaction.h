#pragma once

#include "base/parallel_for.h"
#include "storage/memory_table.h"
#include "storage/row_group.h"

namespace thresher {

/// A row group is built in memory, so under a small memory limit it ends at this size.
size_t most_row_group_bytes();

/// Stores a chunk as that column of a row group, with a key index if it needs one.
RowGroup::Column make_group_column(ColumnChunk chunk, size_t column, const TableStorage& storage);

/// Copies the rows at these positions, patched.
RowGroupPtr subset_of_group(const RowGroup& group, std::span<const uint32_t> rows,
                            const TableStorage& storage);

/// Merges the last row groups while they are of like size. Under many small inserts, that keeps their number,
/// and the copies of each row, logarithmic.
void merge_small_tail(std::vector<RowGroupPtr>& groups, const TableStorage& storage);

/// Merges neighbours that are far from full, as deletes leave them.
void merge_small_neighbours(std::vector<RowGroupPtr>& groups, const TableStorage& storage);

/// Returns a version without deleted rows and patches, in which no two neighbours would fit in one row group.
/// Null if the table is like that already.
MemoryTablePtr compact_table(const MemoryTable& table, const ParallelFor& parallel_for);

}  // namespace thresher
