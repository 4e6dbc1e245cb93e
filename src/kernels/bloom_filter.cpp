#include "kernels/bloom_filter.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "kernels/gather.h"
#include "kernels/hash.h"
#include "kernels/select.h"
#include "kernels/take.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/bloom_filter.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

// The compiler vectorizes these loops. Their arithmetic has 32 bits, which every target can multiply.

/// Writes each key's word in a filter of `size` words, and its four bits there.
void place_bloom_keys(const uint64_t* keys, size_t count, uint32_t size, uint32_t* __restrict places,
                      uint32_t* __restrict bits) {
  for (size_t i = 0; i < count; ++i) {
    const auto high = static_cast<uint32_t>(keys[i] >> 32);
    const uint32_t folded = static_cast<uint32_t>(keys[i]) * 0x9E37'79B1 + (high ^ high >> 15) * 0x85EB'CA6B;
    const uint32_t first = (folded ^ folded >> 16) * 0x7FEB'352D;
    const uint32_t second = (first ^ first >> 15) * 0x846C'A68B;
    places[i] = static_cast<uint32_t>(uint64_t{first} * size >> 32);
    bits[i] = 1U << (second >> 27) | 1U << (second >> 22 & 31) | 1U << (second >> 17 & 31) |
              1U << (second >> 12 & 31);
  }
}

void test_bloom_words(const uint32_t* words, const uint32_t* bits, size_t count, uint8_t* __restrict passed) {
  for (size_t i = 0; i < count; ++i) passed[i] = static_cast<uint8_t>((~words[i] & bits[i]) == 0);
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(place_bloom_keys);
HWY_EXPORT(test_bloom_words);

namespace {

/// Where some keys lie in a filter.
struct BloomPlaces {
  /// Integers stand for themselves, and other keys by their hashes.
  BloomPlaces(const Vector& keys, Rows rows, size_t size) {
    const auto place = [&](const uint64_t* numbers) {
      HWY_DYNAMIC_DISPATCH(place_bloom_keys)(numbers, rows.count, static_cast<uint32_t>(size), words.data(),
                                             bits.data());
    };
    if (!keys.type().fits_int64()) {
      std::array<uint64_t, kBatchCapacity> hashes;
      hash_keys({&keys, 1}, std::array<size_t, 1>{0}, rows, hashes.data());
      place(hashes.data());
      return;
    }
    Vector scratch;
    Buffer widened;
    const Vector& flat = gathered(keys, rows, scratch);
    place(reinterpret_cast<const uint64_t*>(as_int64(flat, rows.count, widened)));
    fill_nulls(flat, rows.count, 0, words.data());
    fill_nulls(flat, rows.count, UINT32_MAX, bits.data());
  }

  alignas(64) std::array<uint32_t, kBatchCapacity> words;
  alignas(64) std::array<uint32_t, kBatchCapacity> bits;
};

/// A key gets 13 bits, or up to 64 while the filter fits the first-level cache.
size_t bloom_words_for(size_t count) {
  constexpr size_t kCachedWords = 4096;
  return std::max(2 * count / 5, std::min(2 * count, kCachedWords)) + 1;
}

}  // namespace

BloomFilter::BloomFilter(size_t count) : words_(bloom_words_for(count), 0) {}

void BloomFilter::insert(const Vector& keys, size_t count) {
  // Locked writes wait for their cache line, so it is asked for this many keys earlier.
  constexpr size_t kKeysAhead = 32;
  const BloomPlaces places(keys, Rows::all(count), words_.size());
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&words_[places.words[std::min(i + kKeysAhead, count - 1)]]);
    const std::atomic_ref word(words_[places.words[i]]);
    if ((~word.load(std::memory_order_relaxed) & places.bits[i]) != 0)
      word.fetch_or(places.bits[i], std::memory_order_relaxed);
  }
}

size_t BloomFilter::select(const Vector& keys, Rows rows, uint32_t* out) const {
  BloomPlaces places(keys, rows, words_.size());
  gather_from(words_, places.words.data(), rows.count, places.words.data());
  std::array<uint8_t, kBatchCapacity> passed;
  HWY_DYNAMIC_DISPATCH(test_bloom_words)(places.words.data(), places.bits.data(), rows.count, passed.data());
  return select_flagged(passed.data(), true, rows, out);
}

}  // namespace thresher
#endif
