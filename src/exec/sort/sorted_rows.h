#pragma once

#include <vector>

#include "base/array.h"
#include "exec/sort/sort.h"
#include "kernels/page.h"

namespace thresher {

/// Rows in memory, and the order to give them in.
struct SortedRows {
  /// What sorting so many rows takes at its peak.
  static size_t memory_for(size_t row_count, size_t bytes);

  Job sort(QueryContext& context, const SortSpec& spec, PageList pages);
  /// The output columns of `count` rows from the place `first` in the order on.
  Batch read(const SortSpec& spec, size_t first, size_t count) const;

  RowSet rows;
  Array<uint32_t> order;
};

}  // namespace thresher
