#pragma once

#include <memory>
#include <vector>

#include "storage/chunk_handle.h"

namespace thresher {

/// New values for a few rows of a column of a row group.
struct ColumnPatch {
  /// `patched` is the column that it applies to.
  ColumnPatch(const ChunkHandle& patched, ChunkHandlePtr changed_rows, ChunkHandlePtr new_values);

  /// The positions, as `store_numbers` keeps them.
  ChunkHandlePtr rows;
  ChunkHandlePtr values;
  /// They bound the column with the patch applied.
  ColumnStatistics statistics;
};

/// Consecutive rows of a table, which its versions share. A small change makes another row group that shares
/// the columns, and notes the change beside them.
struct RowGroup {
  struct Column {
    ChunkHandlePtr values;
    /// See storage/key_index.h. It does not know of the patch. Null if there is none.
    ChunkHandlePtr key_index;
    /// Null if there is none.
    std::shared_ptr<const ColumnPatch> patch;

    /// Decodes all the values, patched, into a flat vector.
    Vector read() const;
  };

  explicit RowGroup(size_t rows, size_t column_count = 0) : row_count(rows), columns(column_count) {}
  RowGroup(const RowGroup&) = default;
  RowGroup(RowGroup&&) = default;
  virtual ~RowGroup() = default;

  size_t live_rows() const { return row_count - (deleted ? deleted->row_count : 0); }
  /// The positions of the rows that have not been deleted.
  Array<uint32_t> live_positions() const;
  bool has_changes() const;
  /// About what its rows take once they are decoded.
  size_t bytes() const;
  /// They are exact unless rows have been deleted or patched.
  ColumnStatistics statistics(size_t column) const;

  /// With those that have been deleted, which keep their positions.
  size_t row_count;
  std::vector<Column> columns;
  /// The positions of the deleted rows, as `store_numbers` keeps them, or null. Never all the rows.
  ChunkHandlePtr deleted;
};

using RowGroupPtr = std::shared_ptr<const RowGroup>;

/// Returns a flat copy of `values`, a flat vector, in which these rows have the entries of `replacements`.
Vector with_rows_replaced(const Vector& values, std::span<const uint32_t> rows, const Vector& replacements);

}  // namespace thresher
