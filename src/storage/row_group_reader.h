#pragma once

#include "storage/row_group.h"

namespace thresher {

/// Reads row groups as morsels. They must outlive the reader. It looks at a column only when that is read.
std::unique_ptr<MorselReader> make_row_group_reader(std::span<const RowGroupPtr> row_groups,
                                                    std::span<const size_t> columns);

}  // namespace thresher
