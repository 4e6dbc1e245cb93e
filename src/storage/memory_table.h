#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "kernels/distinct_sketch.h"
#include "scan/table.h"
#include "storage/encoding_choice.h"

namespace thresher {

struct RowGroup;

/// How a table stores its rows.
struct TableStorage {
  static constexpr size_t kLargestRowGroup = 122'880;

  /// Setting `debug_row_group_size`. Small ones let many workers share a few rows.
  size_t row_group_size = kLargestRowGroup;
  /// Setting `debug_encode_tables`.
  EncodingChoice encoding = EncodingChoice::Smallest;
  /// The columns by which single rows are looked up, and which therefore get key indexes.
  std::vector<size_t> key_columns;

  bool is_key(size_t column) const { return std::ranges::count(key_columns, column) > 0; }
};

/// The contents of one version of a table.
struct TableRows {
  std::vector<std::shared_ptr<const RowGroup>> groups;
  /// For each column, a sketch of all the values that it has had. Null stands for an empty one.
  std::vector<std::shared_ptr<const DistinctSketch>> sketches;

  /// Leaves the column's pointer as it is if its sketch does not change.
  void add_to_sketch(size_t column, const DistinctSketch& values);
};

/// The place of a table's version in a database file.
class TableLocation {
 public:
  virtual ~TableLocation() = default;
  /// Reads the list of its row groups, but none of their values.
  virtual TableRows load() const = 0;
  virtual bool is_remote() const = 0;
  /// Blank unless the nodes of a cluster can reach the file.
  virtual SplitOrigin origin() const = 0;
};

/// One version of a table of our own, which never changes. A write makes a new version that shares row groups
/// with this one, so a running query is unaffected, and a failed statement changes nothing.
class MemoryTable final : public SingleSplitTable {
 public:
  using RowGroups = std::vector<std::shared_ptr<const RowGroup>>;
  using Ptr = std::shared_ptr<const MemoryTable>;

  /// With a `location` and no `rows`, it loads those when they are first needed, and raises then if it
  /// cannot.
  MemoryTable(std::string name, std::vector<Field> fields, TableStorage storage,
              std::optional<TableRows> rows = TableRows(),
              std::shared_ptr<const TableLocation> location = nullptr);

  std::string name() const override { return name_; }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return row_groups().size(); }
  uint64_t morsel_rows(size_t morsel) const override;
  bool is_seekable() const override { return true; }
  bool is_divisible() const override { return true; }
  std::shared_ptr<DerivedData> derived_data() const override { return derived_; }
  ColumnStatistics statistics(size_t morsel, size_t column) const override;
  ColumnSummary summary(size_t column) const override;
  std::optional<uint64_t> exact_row_count() const override { return row_count(); }
  bool has_key_index(size_t column) const override { return storage_.is_key(column) && !is_remote(); }
  uint64_t zones_with_keys(size_t morsel, size_t column, std::span<const uint64_t> hashes) const override;
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override;
  bool is_remote() const override { return location_ && location_->is_remote(); }
  Download download(size_t morsel, std::span<const size_t> columns) const override;

  const TableStorage& storage() const { return storage_; }
  const TableRows& rows() const;
  const RowGroups& row_groups() const { return rows().groups; }
  /// Null unless this very version has been read from a database file, or written to one.
  const std::shared_ptr<const TableLocation>& location() const { return location_; }
  /// Without the deleted rows.
  uint64_t row_count() const;

  // These make another version. Rows that they copy are charged to the current memory budget.

  /// A version that has only these rows, which must have the table's types.
  Ptr with_rows(TableRows rows) const;
  /// A version that also has the rows of `other`, a table of the same types, from `first_row` on.
  Ptr with_appended(const MemoryTable& other, uint64_t first_row = 0) const;
  /// A version whose columns are those at the positions in `sources`, or all NULL where there is none. It
  /// copies no values, and rows keep their ids.
  Ptr with_columns(std::string name, std::vector<Field> fields,
                   std::span<const std::optional<size_t>> sources) const;
  /// A version that has key indexes for exactly these columns. Rows keep their ids.
  Ptr with_key_columns(std::vector<size_t> columns) const;

 private:
  SplitOrigin origin() const override { return location_ ? location_->origin() : SplitOrigin(); }

  std::string name_;
  std::vector<Field> fields_;
  TableStorage storage_;
  std::shared_ptr<const TableLocation> location_;
  mutable TableRows rows_;
  mutable std::atomic<bool> is_loaded_;
  mutable std::mutex loading_mutex_;
  /// Null if no memory budget was current when the version was made.
  std::shared_ptr<DerivedData> derived_;
  /// By column, each computed when it is first asked for.
  mutable std::map<size_t, ColumnSummary> summaries_;
  mutable std::mutex summaries_mutex_;
};

using MemoryTablePtr = MemoryTable::Ptr;

}  // namespace thresher
