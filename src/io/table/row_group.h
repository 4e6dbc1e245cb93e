#pragma once

#include <memory>
#include <vector>

#include "io/table_source.h"
#include "kernels/page.h"

namespace thresher {

/// The distinct strings of a column in some row groups. It is filled before their table can be read.
struct TableDictionary {
  PagePtr entries;
  uint64_t id = new_dictionary_id();
};

/// Consecutive rows of a table, which its versions share.
struct RowGroup {
  struct Column {
    LogicalType type;
    /// A page for each, so that a scan reads back only what it needs. If its type is not the column's, it
    /// holds unsigned distances from `base`: to the values, or to the places of strings in `dictionary`.
    PagePtr page;
    int64_t base = 0;
    std::shared_ptr<const TableDictionary> dictionary;
    ColumnStatistics statistics;

    /// From a flat vector that owns its strings and children.
    static Column of(Vector values, bool may_narrow);
    /// Flat.
    Vector read() const;
  };

  size_t row_count;
  std::vector<Column> columns;

  size_t bytes() const;
  std::vector<Vector> read() const;
};

/// Reads one column of row group after row group, a window at a time.
class ColumnDecoder {
 public:
  void open(const RowGroup::Column& column);
  /// As `MorselReader::read`, for any count.
  void read(size_t first_row, size_t count, Rows wanted, Vector& out);
  std::optional<int64_t> peek_distances(size_t first_row, size_t count, Vector& out);

 private:
  void prefetch(size_t first_row, size_t count);
  const RowGroup::Column* column_ = nullptr;
  Vector stored_;
  bool has_small_distances_ = false;
  uint64_t dictionary_id_ = 0;
  Vector entries_;
  Buffer codes_;
};

}  // namespace thresher
