#include "kernels/hash.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/simd_target.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

// Odd numbers with about half of their bits set.
constexpr uint64_t kSeed = 0x243F'6A88'85A3'08D3;
constexpr uint64_t kFirstFactor = 0x9E37'79B9'7F4A'7C15;
constexpr uint64_t kSecondFactor = 0xD1B5'4A32'D192'ED03;
constexpr uint64_t kNullWord = 0xA409'3822'299F'31D1;

uint64_t folded_product(uint64_t left, uint64_t right) {
  const UInt128 product = UInt128{left} * right;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

uint64_t load_word(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return word;
}

uint64_t word_of_pair(uint64_t low, uint64_t high) {
  return folded_product(low ^ kSeed, high ^ kSecondFactor);
}

/// A key in 64 bits: exact where it fits, and otherwise a digest.
template <typename T>
uint64_t word_of(const T& value) {
  if constexpr (std::is_same_v<T, StringView>) {
    if (value.is_inline()) return word_of_pair(value.head(), value.tail());
    const char* bytes = value.data();
    const char* last = bytes + value.size() - 8;
    uint64_t word = value.size();
    for (; bytes + 8 < last; bytes += 16) word = word_of_pair(load_word(bytes) + word, load_word(bytes + 8));
    return word_of_pair(load_word(std::min(bytes, last)) + word, load_word(last));
  } else if constexpr (std::is_same_v<T, Interval>) {
    return word_of(value.comparable_micros());
  } else if constexpr (std::is_same_v<T, Int128>) {
    return word_of_pair(static_cast<uint64_t>(value), static_cast<uint64_t>(value >> 64));
  } else if constexpr (std::is_floating_point_v<T>) {
    return __builtin_isnan(value) ? 1 : std::bit_cast<uint64_t>(double{value} + 0.0);
  } else {
    return static_cast<uint64_t>(value);
  }
}

/// The second multiplication spreads strided keys, which one leaves in clusters.
uint64_t mix(uint64_t hash, uint64_t word) {
  return folded_product(hash ^ word, kFirstFactor) * kSecondFactor;
}

template <typename T>
void fold_column(const Vector& column, Rows rows, uint64_t* hashes) {
  const T* values = column.values<T>();
  const uint32_t* entries = column.indices();
  if (const uint64_t* validity = column.validity()) {
    for (size_t i = 0; i < rows.count; ++i) {
      const uint32_t entry = entries[rows[i]];
      hashes[i] = mix(hashes[i], get_bit(validity, entry) ? word_of(values[entry]) : kNullWord);
    }
  } else if (column.is_flat() && rows.is_dense()) {
    for (size_t i = 0; i < rows.count; ++i) hashes[i] = mix(hashes[i], word_of(values[i]));
  } else {
    for (size_t i = 0; i < rows.count; ++i) hashes[i] = mix(hashes[i], word_of(values[entries[rows[i]]]));
  }
}

}  // namespace

void hash_keys(std::span<const Vector> columns, std::span<const size_t> channels, Rows rows,
               uint64_t* hashes) {
  std::fill_n(hashes, rows.count, kSeed);
  for (const size_t channel : channels) {
    const Vector& column = columns[channel];
    dispatch_physical(column.type().physical(), [&]<typename T>() { fold_column<T>(column, rows, hashes); });
  }
}

void make_hashes_collide(uint64_t* hashes, size_t count) {
  constexpr int kKeptBits = 6;
  for (size_t i = 0; i < count; ++i) hashes[i] = mix(kSeed, hashes[i] >> (64 - kKeptBits));
}

}  // namespace thresher
