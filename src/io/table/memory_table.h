#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "io/files/tasks.h"
#include "io/table_source.h"
#include "vector/batch.h"

namespace thresher {

class ColumnEncoder;
struct RowGroup;

/// How a table stores its rows.
struct TableStorage {
  static constexpr size_t kLargestRowGroup = 122'880;

  /// Setting `debug_row_group_size`. Small ones let many workers share a few rows.
  size_t row_group_size = kLargestRowGroup;
  /// Setting `debug_encode_tables`: narrow integers, and dictionaries of strings.
  bool encodes = true;
};

/// One version of an in-memory table. A change makes a new version that shares its row groups, so a
/// running query is unaffected, and a failed statement changes nothing.
class MemoryTable final : public TableSource {
 public:
  /// An empty table.
  MemoryTable(std::string name, std::vector<Field> fields, TableStorage storage);

  std::string name() const override { return name_; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return row_groups_.size(); }
  uint64_t morsel_rows(size_t morsel) const override;
  ColumnStatistics statistics(size_t morsel, size_t column) const override;
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;

  const TableStorage& storage() const { return storage_; }
  MemoryTable without_rows() const { return {name_, fields_, storage_}; }
  const std::shared_ptr<const RowGroup>& row_group(size_t morsel) const { return row_groups_[morsel]; }

 private:
  friend class TableAppender;

  std::string name_;
  std::vector<Field> fields_;
  TableStorage storage_;
  std::vector<std::shared_ptr<const RowGroup>> row_groups_;
};

/// Builds the next version of a table. Its columns are pages of the current budget.
class TableAppender {
 public:
  /// With `for_each`, the columns of many rows are encoded in parallel.
  explicit TableAppender(const MemoryTable& table, ForEach for_each = {});
  ~TableAppender();
  TableAppender(const TableAppender&) = delete;
  TableAppender& operator=(const TableAppender&) = delete;

  /// Copies the selected rows of a batch that has the table's types.
  void append(const Batch& batch);
  /// Appends the rows of a table with the same types, sharing its row groups.
  void append(const MemoryTable& rows);
  void append(std::shared_ptr<const RowGroup> rows);
  /// Copies up to a batch of rows from columns that may be longer than a batch.
  void append(std::span<const Vector> columns, Rows rows);
  /// Call once, last.
  std::shared_ptr<const MemoryTable> finish();

 private:
  struct Piece {
    std::vector<Vector> columns;
    std::vector<uint32_t> rows;
  };

  /// Encodes the waiting pieces, and then calls `then`, for each column.
  void encode(const std::function<void(size_t column)>& then);
  void seal_row_group();
  /// Makes all the rows so far readable.
  void flush();
  void merge_small_tail();

  std::shared_ptr<MemoryTable> table_;
  std::vector<ColumnEncoder> columns_;
  ForEach for_each_;
  std::vector<Piece> waiting_;
  size_t pending_rows_ = 0;
  size_t pending_bytes_ = 0;
};

}  // namespace thresher
