#pragma once

#include <cstddef>
#include <cstdint>

#include "vector/vector.h"

namespace thresher {

// The nested halves of kernels/compare.h. Lists and structs compare item by item, unions by member and then
// value. Inside them NULL equals NULL and is the largest.

void match_nested_entries(const Vector& left, const uint32_t* left_entries, const Vector& right,
                          const uint32_t* right_entries, size_t count, uint8_t* same);

int compare_nested_entries(const Vector& left, size_t left_entry, const Vector& right, size_t right_entry);

/// Sets out[i] to whether row i of `left` is before that of `right` if `less`, or else the same. Where either
/// is NULL, it is 0 or 1.
void compare_nested_rows(bool less, const Vector& left, const Vector& right, size_t count, uint8_t* out);

}  // namespace thresher
