#pragma once

#include <cstddef>
#include <cstdint>

namespace thresher {

// Bitmaps are arrays of words, lowest bit first, as in Arrow.

constexpr size_t bitmap_words(size_t bits) { return (bits + 63) / 64; }

inline bool get_bit(const uint64_t* bitmap, size_t bit) {
  return ((bitmap[bit / 64] >> (bit % 64)) & 1) != 0;
}
inline void set_bit(uint64_t* bitmap, size_t bit) { bitmap[bit / 64] |= uint64_t{1} << (bit % 64); }
inline void clear_bit(uint64_t* bitmap, size_t bit) { bitmap[bit / 64] &= ~(uint64_t{1} << (bit % 64)); }
inline void assign_bit(uint64_t* bitmap, size_t bit, bool value) {
  const uint64_t mask = uint64_t{1} << (bit % 64);
  bitmap[bit / 64] = (bitmap[bit / 64] & ~mask) | (value ? mask : 0);
}

/// Copies `count` bits that start at bit `first` of `source` to the start of `target`. Reads only the
/// bytes that hold them, so `source` may be imported and unaligned.
void copy_bits(const void* source, size_t first, size_t count, uint64_t* target);

/// Whether the first `count` bits are all set.
bool all_bits_set(const uint64_t* bitmap, size_t count);

}  // namespace thresher
