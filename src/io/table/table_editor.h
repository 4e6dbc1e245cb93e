#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "base/array.h"
#include "io/table/memory_table.h"
#include "kernels/column_builder.h"

namespace thresher {

/// The table with one more column, a BIGINT that ascends and by which a `TableEditor` finds the row.
TableSourcePtr with_row_ids(std::shared_ptr<const MemoryTable> table);

/// Builds the next version of a table, in which some rows are changed or gone. It shares the row groups, and
/// the columns of row groups, that stay as they are.
class TableEditor {
 public:
  /// Sets these fields of the rows that it is given, or without any deletes the rows.
  TableEditor(std::shared_ptr<const MemoryTable> table, std::vector<size_t> fields);
  ~TableEditor();
  TableEditor(const TableEditor&) = delete;
  TableEditor& operator=(const TableEditor&) = delete;

  /// Takes a flat batch of the fields' new values and then row ids, which never descend from one row or batch
  /// to the next. Of the rows with one id, the first counts.
  void edit(const Batch& batch);
  uint64_t edited_rows() const { return edited_rows_; }
  /// Call once, last.
  std::shared_ptr<const MemoryTable> finish();

 private:
  /// Puts out the row groups before this one.
  void advance_to(size_t morsel);
  void append_survivors(const RowGroup& group);
  void append_updated(const RowGroup& group);

  std::shared_ptr<const MemoryTable> table_;
  std::vector<size_t> fields_;
  TableAppender next_;
  uint64_t edited_rows_ = 0;
  int64_t last_id_ = -1;

  /// The row group that is being edited, its edited rows and their new values.
  size_t morsel_ = 0;
  Array<uint32_t> rows_;
  std::vector<ColumnBuilder> values_;
};

}  // namespace thresher
