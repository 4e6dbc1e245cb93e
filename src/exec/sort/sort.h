#pragma once

#include <optional>
#include <vector>

#include "exec/operator.h"
#include "kernels/sort_key.h"

namespace thresher {

class SharedTopBound;

struct SortSpec {
  std::vector<LogicalType> types;
  std::vector<SortKey> keys;
  /// The columns to give.
  std::vector<size_t> output;
  /// Only so many first rows will be read, and few more need be held: a top-N.
  uint64_t limit = UINT64_MAX;
  /// Where a top-N tells the scans below of its bound; may be null.
  std::shared_ptr<SharedTopBound> top;
};

/// Sorts in memory if the rows fit, and then keeps the order of rows with the same keys. Otherwise it makes
/// sorted runs, and merges them as they are read.
BlockingOperator make_sort(QueryContext& context, SortSpec spec);

}  // namespace thresher
