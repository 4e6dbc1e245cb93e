#pragma once

#include <cstddef>
#include <cstdint>

namespace thresher {

/// out[i] = values[indices[i]], for values of `width` bytes (1, 2, 4, 8 or 16). `out` may be `indices`
/// when the width is 4. Touches nothing past `count`.
void gather_values(const void* values, size_t width, const uint32_t* indices, size_t count, void* out);

/// Bit i of `out` = bit indices[i] of `bitmap`. Returns whether all are set.
bool gather_bits(const uint64_t* bitmap, const uint32_t* indices, size_t count, uint64_t* out);

}  // namespace thresher
