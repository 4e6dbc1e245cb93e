#include "kernels/unpack.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/unpack.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using State = RunDecoder::State;

HWY_INLINE uint32_t low_bits(unsigned width) { return static_cast<uint32_t>((uint64_t{1} << width) - 1); }

HWY_INLINE uint32_t value_at(const uint8_t* packed, size_t bit, uint32_t mask) {
  uint64_t word = 0;
  std::memcpy(&word, packed + bit / 8, sizeof word);
  return static_cast<uint32_t>(word >> (bit % 8)) & mask;
}

/// Unpacks runs of one width, and remembers the largest value.
class ScalarUnpacker {
 public:
  explicit ScalarUnpacker(unsigned width) : width_(width) {}

  HWY_INLINE void unpack(const uint8_t* packed, size_t bit, size_t count, uint32_t* HWY_RESTRICT values) {
    const uint32_t mask = low_bits(width_);
    for (size_t i = 0; i < count; ++i, bit += width_) {
      values[i] = value_at(packed, bit, mask);
      largest_ = std::max(largest_, values[i]);
    }
  }
  uint32_t largest() const { return largest_; }

 private:
  unsigned width_;
  uint32_t largest_ = 0;
};

#if HWY_TARGET == HWY_AVX3_DL || HWY_TARGET == HWY_AVX2

/// A value of up to this many bits lies within four bytes, wherever it starts.
constexpr unsigned kWidestInVector = 25;

/// Shuffles the four bytes around each value into its lane, then shifts and masks. A vector holds a multiple
/// of eight values, so every vector of a run starts at the same bit of a byte.
class VectorUnpacker {
  using Tag = hn::ScalableTag<uint32_t>;
  using Vec = hn::Vec<Tag>;
  static constexpr size_t kLanes = hn::MaxLanes(Tag());

 public:
  explicit VectorUnpacker(unsigned width)
      : lane_bits_(hn::Iota(Tag(), 0) * hn::Set(Tag(), width)),
        mask_(hn::Set(Tag(), low_bits(width))),
        largest_(hn::Zero(Tag())),
        width_(width) {}

  HWY_INLINE void unpack(const uint8_t* packed, size_t bit, size_t count, uint32_t* HWY_RESTRICT values) {
    const Tag tag;
    packed += bit / 8;
    const Vec bits = lane_bits_ + hn::Set(tag, static_cast<uint32_t>(bit % 8));
    const Vec shifts = bits & hn::Set(tag, 7);
    Vec first_bytes = hn::ShiftRight<3>(bits);
#if HWY_TARGET == HWY_AVX2
    // AVX2 shuffles within halves, so the upper half is loaded from its own first byte.
    const size_t upper = (bit % 8 + size_t{4} * width_) / 8;
    first_bytes -= hn::IfThenZeroElse(hn::FirstN(tag, 4), hn::Set(tag, static_cast<uint32_t>(upper)));
#endif
    const Vec bytes = first_bytes * hn::Set(tag, 0x01010101) + hn::Set(tag, 0x03020100);
    const size_t stride = kLanes / 8 * width_;
    for (size_t i = 0;; i += kLanes, packed += stride) {
#if HWY_TARGET == HWY_AVX2
      const hn::Full128<uint8_t> half;
      const auto loaded =
          hn::Combine(hn::Full256<uint8_t>(), hn::LoadU(half, packed + upper), hn::LoadU(half, packed));
      const Vec spread = hn::TableLookupBytes(loaded, bytes);
#else
      const Vec spread{_mm512_permutexvar_epi8(bytes.raw, _mm512_loadu_si512(packed))};
#endif
      const Vec unpacked = (spread >> shifts) & mask_;
      hn::StoreU(unpacked, tag, values + i);
      if (i + kLanes >= count) {
        largest_ = hn::Max(largest_, hn::IfThenElseZero(hn::FirstN(tag, count - i), unpacked));
        return;
      }
      largest_ = hn::Max(largest_, unpacked);
    }
  }
  uint32_t largest() const { return hn::GetLane(hn::MaxOfLanes(Tag(), largest_)); }

 private:
  Vec lane_bits_;
  Vec mask_;
  Vec largest_;
  unsigned width_;
};

#else

constexpr unsigned kWidestInVector = 0;
using VectorUnpacker = ScalarUnpacker;

#endif

/// Reads run headers until the current run has values.
HWY_INLINE bool enter_run(State& state) {
  while (state.left == 0) {
    uint64_t header = 0;
    for (unsigned shift = 0;; shift += 7) {
      if (state.next == state.end || shift > 28) return false;
      const uint8_t byte = *state.next++;
      header |= uint64_t{byte & 0x7Fu} << shift;
      if (byte < 0x80) break;
    }
    const auto available = static_cast<size_t>(state.end - state.next);
    if ((header & 1) != 0) {
      size_t bytes = (header >> 1) * state.width;
      state.left = (header >> 1) * 8;
      if (HWY_UNLIKELY(bytes > available)) {
        // Some writers leave out the padding of the last group.
        bytes = available;
        state.left = available * 8 / state.width;
      }
      state.packed = state.next;
      state.packed_bit = 0;
      state.next += bytes;
    } else {
      const unsigned bytes = (state.width + 7) / 8;
      if (bytes > available) return false;
      state.left = header >> 1;
      state.packed = nullptr;
      state.repeated = value_at(state.next, 0, low_bits(8 * bytes));
      state.next += bytes;
      if (state.repeated > state.largest) return false;
    }
  }
  return true;
}

HWY_INLINE void consume(State& state, size_t count) {
  state.left -= count;
  state.packed_bit += count * state.width;
}

template <typename Unpacker>
HWY_INLINE bool read_with(State& shared, size_t count, uint32_t* values) {
  const hn::ScalableTag<uint32_t> tag;
  State state = shared;
  Unpacker unpacker(state.width);
  while (count > 0) {
    if (!enter_run(state)) return false;
    const size_t taken = std::min(count, state.left);
    if (state.packed != nullptr) {
      unpacker.unpack(state.packed, state.packed_bit, taken, values);
    } else {
      const auto repeated = hn::Set(tag, state.repeated);
#pragma GCC unroll 1
      for (size_t i = 0; i < taken; i += hn::Lanes(tag)) hn::StoreU(repeated, tag, values + i);
    }
    consume(state, taken);
    values += taken;
    count -= taken;
  }
  shared = state;
  return unpacker.largest() <= state.largest;
}

template <typename Unpacker>
HWY_INLINE uint32_t unpack_with(const uint8_t* packed, size_t bit, unsigned width, size_t count,
                                uint32_t* values) {
  Unpacker unpacker(width);
  unpacker.unpack(packed, bit, count, values);
  return unpacker.largest();
}

}  // namespace

bool read_runs(State& state, size_t count, uint32_t* values) {
  return state.width <= kWidestInVector ? read_with<VectorUnpacker>(state, count, values)
                                        : read_with<ScalarUnpacker>(state, count, values);
}

bool read_runs_at(State& shared, size_t count, std::span<const uint32_t> positions, uint32_t origin,
                  uint32_t* values) {
  State state = shared;
  const uint32_t mask = low_bits(state.width);
  uint32_t largest = 0;
  size_t slot = 0;
  for (size_t start = origin, end = origin + count; start < end;) {
    if (!enter_run(state)) return false;
    const size_t taken = std::min(end - start, state.left);
    for (; slot < positions.size() && positions[slot] < start + taken; ++slot) {
      const size_t bit = state.packed_bit + (positions[slot] - start) * state.width;
      values[slot] = state.packed != nullptr ? value_at(state.packed, bit, mask) : state.repeated;
      largest = std::max(largest, values[slot]);
    }
    consume(state, taken);
    start += taken;
  }
  shared = state;
  return largest <= state.largest;
}

bool skip_repeated_run(State& state, size_t count, uint32_t value) {
  State entered = state;
  if (!enter_run(entered) || entered.packed != nullptr || entered.repeated != value || entered.left < count) {
    return false;
  }
  consume(entered, count);
  state = entered;
  return true;
}

uint32_t unpack_run(const uint8_t* packed, size_t bit, unsigned width, size_t count, uint32_t* values) {
  return width <= kWidestInVector ? unpack_with<VectorUnpacker>(packed, bit, width, count, values)
                                  : unpack_with<ScalarUnpacker>(packed, bit, width, count, values);
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(read_runs);
HWY_EXPORT(read_runs_at);
HWY_EXPORT(unpack_run);

bool RunDecoder::read(size_t count, uint32_t* values) {
  return HWY_DYNAMIC_DISPATCH(read_runs)(state_, count, values);
}

bool RunDecoder::read_at(size_t count, std::span<const uint32_t> positions, uint32_t origin,
                         uint32_t* values) {
  return HWY_DYNAMIC_DISPATCH(read_runs_at)(state_, count, positions, origin, values);
}

bool RunDecoder::skip_if_repeated(size_t count, uint32_t value) {
  return HWY_STATIC_DISPATCH(skip_repeated_run)(state_, count, value);
}

uint32_t unpack_bits(const uint8_t* packed, size_t first_bit, unsigned width, size_t count,
                     uint32_t* values) {
  return HWY_DYNAMIC_DISPATCH(unpack_run)(packed, first_bit, width, count, values);
}

}  // namespace thresher
#endif
