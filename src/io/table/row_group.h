#pragma once

#include <memory>
#include <vector>

#include "io/table_source.h"
#include "kernels/page.h"

namespace thresher {

/// Consecutive rows of a table, which its versions share.
struct RowGroup {
  struct Column {
    /// A page for each, so that a scan reads back only what it needs.
    PagePtr page;
    ColumnStatistics statistics;

    /// From a flat vector that owns its strings and children.
    static Column of(Vector values);
    Vector read() const { return page->read().columns[0]; }
  };

  size_t row_count;
  std::vector<Column> columns;

  size_t bytes() const;
  std::vector<Vector> read() const;
};

}  // namespace thresher
