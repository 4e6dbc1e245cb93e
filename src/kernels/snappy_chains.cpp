// Follows several chains of elements at once. All but the first start at a guess: a chain that starts at any
// byte soon falls in with the true one, and that it has is checked when the chain before it arrives there.
// The elements found are then decoded eight at a time into plain moves.

#ifdef __x86_64__

#include <immintrin.h>

#include <algorithm>
#include <bit>

#include "kernels/snappy_stream.h"

#pragma clang attribute push(__attribute__((target("avx2,bmi,bmi2"))), apply_to = function)

namespace thresher::snappy {
namespace {

/// A step waits six cycles for the one before; this many chains fill that time.
constexpr size_t kChains = 4;
/// The input of one chain in a round. It keeps the round's scratch in the first-level cache, and its output
/// below 64 KiB.
constexpr size_t kStretch = 1024;
constexpr size_t kShortestStretch = 128;
/// The steps from a guess that are thrown away.
constexpr size_t kWarmUpSteps = 24;
constexpr size_t kLanes = 8;
constexpr size_t kMostElements = 768;

struct Round {
  /// For each byte of input, the size of the element that would start there; 0 past the round's end.
  alignas(32) uint8_t sizes[kChains * kStretch + 2 * kLongestMove];
  /// The first four bytes of each element.
  alignas(32) uint32_t heads[kChains][kMostElements];
  size_t steps;
  /// Where each chain starts, and where the last one ends.
  size_t starts[kChains + 1];
};

struct Moves {
  alignas(32) int64_t sources[kMostElements];
  alignas(32) uint32_t targets[kMostElements + kLanes];
  /// A bit for each move that is not done by copying 16 bytes.
  alignas(8) uint8_t irregular[kMostElements / 8 + 8];
};

__m256i bytes_of(int value) { return _mm256_set1_epi8(static_cast<char>(value)); }
__m256i lanes_of(size_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }
unsigned bits_of(__m256i mask) { return _mm256_movemask_ps(_mm256_castsi256_ps(mask)); }

/// For each lane, one of four values by the kind of element that its lowest bits name.
__m256i by_kind(__m256i heads, int literal, int copy1, int copy2, int copy4) {
  const __m256i values = _mm256_setr_epi32(literal, copy1, copy2, copy4, literal, copy1, copy2, copy4);
  return _mm256_castps_si256(_mm256_permutevar_ps(_mm256_castsi256_ps(values), heads));
}

/// The sizes of rare elements are wrong, and small so that a guess does not go far before it falls in.
void measure_elements(const uint8_t* in, size_t size, Round& round) {
  for (size_t i = 0; i < size; i += 32) {
    const __m256i tags = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(in + i));
    const __m256i kinds = tags & bytes_of(3);
    const __m256i is_literal = _mm256_cmpeq_epi8(kinds, _mm256_setzero_si256());
    const __m256i literal_bytes =
        _mm256_sub_epi8(_mm256_srli_epi16(tags, 2) & bytes_of(63), is_literal) & is_literal;
    _mm256_store_si256(reinterpret_cast<__m256i*>(round.sizes + i),
                       _mm256_add_epi8(_mm256_add_epi8(kinds, bytes_of(1)), literal_bytes));
  }
  std::memset(round.sizes + size, 0, 2 * kLongestMove);
}

void follow_chains(const uint8_t* in, size_t stretch, Round& round) {
  size_t at[kChains];
  for (size_t chain = 0; chain < kChains; ++chain)
    at[chain] = chain * stretch - (chain > 0 ? kShortestStretch : 0);
  for (size_t step = 0; step < kWarmUpSteps; ++step) {
#pragma unroll
    for (size_t chain = 1; chain < kChains; ++chain) at[chain] += round.sizes[at[chain]];
  }
  for (size_t chain = 0; chain < kChains; ++chain) round.starts[chain] = at[chain];
  round.starts[kChains] = kChains * stretch;
  size_t step = 0;
  for (bool has_arrived = false; !has_arrived && step < kMostElements; step += kLanes) {
#pragma unroll
    for (size_t i = 0; i < kLanes; ++i) {
#pragma unroll
      for (size_t chain = 0; chain < kChains; ++chain) {
        std::memcpy(&round.heads[chain][step + i], in + at[chain], sizeof(uint32_t));
        at[chain] += round.sizes[at[chain]];
      }
    }
    has_arrived = true;
#pragma unroll
    for (size_t chain = 0; chain < kChains; ++chain) has_arrived &= at[chain] >= round.starts[chain + 1];
  }
  round.steps = step;
}

__m256i running_sums(__m256i lanes) {
  lanes = _mm256_add_epi32(lanes, _mm256_slli_si256(lanes, 4));
  lanes = _mm256_add_epi32(lanes, _mm256_slli_si256(lanes, 8));
  const __m256i lasts = _mm256_shuffle_epi32(lanes, 0xFF);
  return _mm256_add_epi32(lanes, _mm256_permute2x128_si256(lasts, lasts, 0x08));
}

/// Turns the elements at `stream.in` into moves, up to the first that is rare, invalid, near the end of the
/// output, or starts `input_size` or more bytes on. Returns how many.
///
/// A target holds two counts: the element's place in the output in its low half, and in the input in its high
/// half. The one after the last says where the stream goes on. Sources are relative to `stream.out`.
size_t plan_moves(const uint32_t* heads, size_t count, size_t input_size, const Stream& stream,
                  Moves& moves) {
  const __m256i zero = _mm256_setzero_si256();
  const __m256i limits =
      lanes_of((input_size - 1) << 16 | std::min<size_t>(stream.output_left() - 2 * kLongestMove, 0xFFFF));
  const __m256i produced = lanes_of(std::min<size_t>(stream.produced(), 0x10000));
  const __m256i to_input =
      _mm256_set1_epi64x(reinterpret_cast<intptr_t>(stream.in) + 1 - reinterpret_cast<intptr_t>(stream.out));
  __m256i reached = zero;
  for (size_t i = 0; i < count; i += kLanes) {
    const __m256i head = _mm256_load_si256(reinterpret_cast<const __m256i*>(heads + i));
    const __m256i is_literal = by_kind(head, -1, 0, 0, 0);
    const __m256i length =
        _mm256_add_epi32(_mm256_srli_epi32(head, 2) & by_kind(head, 63, 7, 63, 0), by_kind(head, 1, 4, 1, 0));
    const __m256i offset = (_mm256_srli_epi32(head, 8) & by_kind(head, 0, 0xFF, 0xFFFF, 0)) |
                           (_mm256_slli_epi32(head, 3) & by_kind(head, 0, 0x700, 0, 0));
    const __m256i size = _mm256_add_epi32(by_kind(head, 1, 2, 3, 0), length & is_literal);

    const __m256i both = length | _mm256_slli_epi32(size, 16);
    const __m256i sums = running_sums(both);
    const __m256i places = _mm256_add_epi32(reached, _mm256_sub_epi32(sums, both));
    reached = _mm256_add_epi32(reached, _mm256_permutevar8x32_epi32(sums, lanes_of(kLanes - 1)));
    _mm256_store_si256(reinterpret_cast<__m256i*>(moves.targets + i), places);

    const __m256i copied = _mm256_sub_epi32(places & lanes_of(0xFFFF), offset);
    const __m256i source = _mm256_blendv_epi8(copied, _mm256_srli_epi32(places, 16), is_literal);
    const __m256i halves[] = {_mm256_cvtepi32_epi64(_mm256_castsi256_si128(source)),
                              _mm256_cvtepi32_epi64(_mm256_extracti128_si256(source, 1))};
    const __m256i literals[] = {_mm256_cvtepi32_epi64(_mm256_castsi256_si128(is_literal)),
                                _mm256_cvtepi32_epi64(_mm256_extracti128_si256(is_literal, 1))};
    for (size_t half = 0; half < 2; ++half) {
      _mm256_store_si256(reinterpret_cast<__m256i*>(moves.sources + i + 4 * half),
                         _mm256_add_epi64(halves[half], literals[half] & to_input));
    }
    const __m256i regular_length = _mm256_min_epi32(offset | (is_literal & lanes_of(16)), lanes_of(16));
    moves.irregular[i / 8] = static_cast<uint8_t>(bits_of(_mm256_cmpgt_epi32(length, regular_length)));

    // Signs mark what is wrong. A copy with a four-byte offset has been given the offset 0.
    const __m256i bad_copy = _mm256_add_epi32(copied, produced) | _mm256_sub_epi32(offset, lanes_of(1));
    const __m256i bad_literal = _mm256_sub_epi32(lanes_of(kLongestShortLiteral), length);
    const __m256i is_inside = _mm256_cmpeq_epi32(_mm256_subs_epu16(places, limits), zero);
    const unsigned good =
        bits_of(_mm256_andnot_si256(_mm256_blendv_epi8(bad_copy, bad_literal, is_literal), is_inside));
    if (good != 0xFF) return i + std::countr_one(good);
  }
  _mm256_store_si256(reinterpret_cast<__m256i*>(moves.targets + count), reached);
  return count;
}

/// Moves run in order, so each may write past its end: the next overwrites the excess.
void run_moves(const Moves& moves, size_t count, uint8_t* out) {
  const auto source_of = [&](size_t i) {
    return reinterpret_cast<const uint8_t*>(reinterpret_cast<intptr_t>(out) + moves.sources[i]);
  };
  const auto target_of = [&](size_t i) { return static_cast<uint16_t>(moves.targets[i]); };
  for (size_t first = 0; first < count; first += kLanes) {
    const unsigned irregular = moves.irregular[first / 8];
    if (irregular == 0 && first + kLanes <= count) {
#pragma unroll
      for (size_t i = first; i < first + kLanes; ++i) move_bytes<16>(out + target_of(i), source_of(i));
      continue;
    }
    for (size_t i = first; i < std::min(first + kLanes, count); ++i) {
      const size_t distance = target_of(i) - moves.sources[i];
      const size_t length = target_of(i + 1) - target_of(i);
      if (distance >= length && length <= 32) {
        move_bytes<32>(out + target_of(i), source_of(i));
      } else {
        move_any(out + target_of(i), source_of(i), length, distance);
      }
    }
  }
}

/// Returns whether it decoded all of the round.
bool decode_round(Stream& stream, size_t stretch) {
  Round round;
  Moves moves;
  const uint8_t* const in = stream.in;
  measure_elements(in, kChains * stretch, round);
  follow_chains(in, stretch, round);
  for (size_t chain = 0; chain < kChains; ++chain) {
    const size_t start = round.starts[chain];
    const size_t end = std::min(round.starts[chain + 1], round.starts[kChains]);
    if (stream.in != in + start || end <= start || stream.output_left() < 2 * kLongestMove) return false;
    const size_t count = plan_moves(round.heads[chain], round.steps, end - start, stream, moves);
    run_moves(moves, count, stream.out);
    stream.out += moves.targets[count] & 0xFFFF;
    stream.in += moves.targets[count] >> 16;
  }
  return stream.in >= in + round.starts[kChains];
}

}  // namespace

void decode_in_chains(Stream& stream) {
  // An element that starts within a round is read in whole moves.
  constexpr size_t kOverrun = 2 * kLongestMove + 16;
  // Ends now and then, so that the caller notices data that suits another decoder.
  constexpr int kMostRounds = 8;
  for (int round = 0; round < kMostRounds && stream.input_left() >= kChains * kShortestStretch + kOverrun;
       ++round) {
    const size_t stretch = std::min((stream.input_left() - kOverrun) / kChains / 8 * 8, kStretch);
    if (!decode_round(stream, stretch)) return;
  }
}

}  // namespace thresher::snappy

#pragma clang attribute pop

#endif
