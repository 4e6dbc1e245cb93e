#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/row_set.h"
#include "kernels/sort_key.h"

namespace thresher {

/// Sorts its input. With a limit, it gives only so many first rows and holds few more: a top-N.
std::shared_ptr<RowCollector> make_sort(const std::vector<LogicalType>& types, std::vector<SortKey> keys,
                                        std::optional<uint64_t> limit);

}  // namespace thresher
