#include "vector/bitmap.h"

#include <algorithm>
#include <cstring>

#include "types/int128.h"

namespace thresher {

void copy_bits(const void* source, size_t first, size_t count, uint64_t* target) {
  const auto* bytes = static_cast<const uint8_t*>(source) + first / 8;
  const size_t shift = first % 8;
  const size_t byte_count = (shift + count + 7) / 8;
  for (size_t word = 0; word < bitmap_words(count); ++word) {
    UInt128 bits = 0;
    const size_t left = byte_count - word * 8;
    if (left >= sizeof(bits)) {
      std::memcpy(&bits, bytes + word * 8, sizeof(bits));
    } else {
      std::memcpy(&bits, bytes + word * 8, left);
    }
    target[word] = static_cast<uint64_t>(bits >> shift);
  }
}

bool all_bits_set(const uint64_t* bitmap, size_t count) {
  const bool whole_words = std::all_of(bitmap, bitmap + count / 64, [](uint64_t word) { return ~word == 0; });
  return whole_words && (count % 64 == 0 || (~bitmap[count / 64] << (64 - count % 64)) == 0);
}

}  // namespace thresher
