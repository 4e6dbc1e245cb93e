#pragma once

#include <deque>

#include "base/memory_budget.h"
#include "scan/table_writer.h"
#include "storage/memory_table.h"

namespace thresher {

struct ColumnChunk;

/// Builds the next version of a table. Its pages are charged to the memory budget that is current
/// when it is made, since they outlive the query.
class MemoryTableWriter : public TableWriter {
 public:
  std::optional<Piece> take_piece() final;
  /// Set by `finish`. An update or a delete that has changed no row leaves it null.
  const MemoryTablePtr& result() const { return result_; }
  /// Set by the `finish` of an append: a table of the new rows alone.
  const MemoryTablePtr& appended() const { return appended_; }

 protected:
  /// `is_required` has a flag for each column that is NOT NULL, or is empty if none is.
  MemoryTableWriter(MemoryTablePtr table, std::vector<bool> is_required)
      : table_(std::move(table)), is_required_(std::move(is_required)) {}

  /// Raises if these new values of a column break its constraint.
  void check_required(size_t field, const Vector& values, size_t count) const;

  /// Adds the distinct values of a chunk to `new_values_`. Any thread may call it.
  void count_values(size_t field, const ColumnChunk& chunk);

  const MemoryTablePtr table_;
  const std::shared_ptr<MemoryBudget> budget_ = MemoryBudget::current();
  std::deque<Piece> pieces_;
  /// Has only sketches.
  TableRows new_values_{.sketches{table_->fields().size()}};
  MemoryTablePtr result_;
  MemoryTablePtr appended_;

 private:
  std::mutex sketch_mutex_;
  const std::vector<bool> is_required_;
};

/// Appends rows that have the table's types.
std::shared_ptr<MemoryTableWriter> make_append_writer(MemoryTablePtr table, std::vector<bool> is_required);

/// Sets some fields of rows, or deletes the rows if `fields` is empty. It takes the fields' new values and
/// then row ids, which never descend. Of several rows with one id, the first counts. A few changes to a row
/// group are noted beside its columns, which the old version shares, and many are applied to them.
std::shared_ptr<MemoryTableWriter> make_update_writer(MemoryTablePtr table, std::vector<size_t> fields,
                                                      std::vector<bool> is_required);

}  // namespace thresher
