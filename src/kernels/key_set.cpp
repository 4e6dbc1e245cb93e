#include "kernels/key_set.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "kernels/select.h"
#include "kernels/simd_target.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

/// Locked writes wait for their cache line, so it is asked for this many keys earlier.
constexpr size_t kPrefetchDistance = 32;

void set_bits(uint64_t& word, uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((shared.load(std::memory_order_relaxed) & bits) != bits)
    shared.fetch_or(bits, std::memory_order_relaxed);
}

}  // namespace

bool KeyBitmap::suits(IntegerRange range, size_t count) {
  // At most 16 bytes a key, as a hash table takes, or else small enough to clear in no time.
  return can_hold(range) && range.span() <= 128 * count + std::min<size_t>(size_t{1} << 23, count << 14);
}

KeyBitmap::KeyBitmap(IntegerRange range)
    : range_(range),
      outside_(static_cast<uint32_t>(range.span()) + 1),
      bits_(bitmap_words(outside_ + size_t{1}), 0) {}

void KeyBitmap::offsets_of(const Vector& column, size_t count, uint32_t* offsets) const {
  dispatch_physical(column.type().physical(), [&]<typename T>() {
    if constexpr (std::is_integral_v<T> && sizeof(T) <= 8) {
      using Unsigned = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
      run_for_cpu([=, values = column.values<T>(), min = static_cast<Unsigned>(range_.min),
                   outside = Unsigned{outside_}] {
        for (size_t i = 0; i < count; ++i)
          offsets[i] =
              static_cast<uint32_t>(std::min<Unsigned>(static_cast<Unsigned>(values[i]) - min, outside));
      });
    }
  });
  fill_nulls(column, count, outside_, offsets);
}

void KeyBitmap::offsets_of(const Vector& stored_offsets, int64_t base, size_t count,
                           uint32_t* offsets) const {
  // Clamped, it leaves outside what is outside, and no sum wraps into the range.
  const auto shift =
      static_cast<uint32_t>(std::clamp<Int128>(Int128{base} - range_.min, INT32_MIN, INT32_MAX));
  dispatch_width(stored_offsets.type().width(), [&]<typename T>() {
    if constexpr (sizeof(T) <= sizeof(uint32_t)) {
      run_for_cpu([=, values = stored_offsets.values<T>(), outside = outside_] {
        for (size_t i = 0; i < count; ++i) offsets[i] = std::min(values[i] + shift, outside);
      });
    }
  });
  fill_nulls(stored_offsets, count, outside_, offsets);
}

void KeyBitmap::insert(const uint32_t* offsets, size_t count, Writers writers) {
  if (writers == Writers::One) {
    for (const uint32_t offset : std::span(offsets, count))
      bits_[offset / 64] |= uint64_t{1} << (offset % 64);
    return;
  }
  uint64_t bits = 0;
  for (size_t i = 0; i < count; ++i) {
    __builtin_prefetch(&bits_[offsets[std::min(i + kPrefetchDistance, count - 1)] / 64]);
    bits |= uint64_t{1} << (offsets[i] % 64);
    // Neighbours in one word are written together.
    if (i + 1 == count || offsets[i + 1] / 64 != offsets[i] / 64)
      set_bits(bits_[offsets[i] / 64], std::exchange(bits, 0));
  }
}

void KeyBitmap::seal() {
  clear_bit(bits_.data(), outside_);
  ranks_.resize(bits_.size());
  uint32_t members = 0;
  for (size_t word = 0; word < bits_.size(); ++word) {
    ranks_[word] = members;
    members += std::popcount(bits_[word]);
  }
  size_ = members;
}

bool KeyBitmap::has_member_in(IntegerRange part) const {
  const auto offset_of = [&](int64_t key) {
    return static_cast<uint32_t>(IntegerRange{range_.min, key}.span());
  };
  uint32_t ends[] = {offset_of(part.min), offset_of(part.max) + 1};
  rank(ends, 2);
  return ends[0] != ends[1];
}

size_t KeyBitmap::select(const uint32_t* offsets, Rows rows, uint32_t* out) const {
  if (size_ < outside_) return select_by_bit(offsets, {bits_.data(), bits_.size()}, rows, out);
  return select_between(reinterpret_cast<const int32_t*>(offsets), 0, static_cast<int32_t>(outside_ - 1),
                        true, rows, out);
}

void KeyBitmap::rank(uint32_t* offsets, size_t count) const {
  if (size_ == outside_) return;
  run_for_cpu([=, bits = bits_.data(), ranks = ranks_.data()] {
    for (size_t i = 0; i < count; ++i) {
      const uint32_t word = offsets[i] / 64;
      offsets[i] = ranks[word] + std::popcount(bits[word] & ((uint64_t{1} << (offsets[i] % 64)) - 1));
    }
  });
}

}  // namespace thresher
