#pragma once

#include "kernels/group_table.h"

namespace thresher {

/// Adds a batch's keys to the table, and selects the first row of each that is new.
inline Selection first_rows_of_new_keys(GroupTable& seen, std::span<const Vector> keys, size_t row_count) {
  const size_t known = seen.size();
  const Array<uint32_t> groups(kBatchCapacity);
  seen.find_or_add(keys, Rows::all(row_count), groups.data());
  const Array<uint8_t> is_taken(seen.size() - known, 0);
  return Selection::from_predicate(row_count, [&](size_t row) {
    return groups[row] >= known && std::exchange(is_taken[groups[row] - known], 1) == 0;
  });
}

}  // namespace thresher
