#pragma once

#include "storage/memory_table.h"

namespace thresher {

/// A row's id has the number of its row group above so many bits for its position in that group. An update
/// leaves ids as they are; a delete or an append may change them.
inline constexpr int kRowBits = 32;

/// The table with one more column, a BIGINT of row ids, which ascend.
TablePtr with_row_ids(MemoryTablePtr table);

}  // namespace thresher
