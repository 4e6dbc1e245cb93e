#include <algorithm>

#include "kernels/simd_target.h"
#include "kernels/snappy_stream.h"

namespace thresher::snappy {
namespace {

template <typename T>
T load(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof(value));
  return value;
}

/// Whether any element but a long literal may be read and written in whole moves.
bool has_room(const Stream& stream) {
  return stream.input_left() > 16 + kLongestMove && stream.output_left() >= 16 + kLongestMove;
}

/// Decodes one element where there `has_room`. Returns false, having done nothing, for a rare or invalid one.
[[gnu::always_inline]] inline bool decode_common_element(Stream& stream) {
  const size_t tag = *stream.in;
  const size_t kind = tag & 3;
  // Masks rather than branches: literals and the two kinds of copy alternate unpredictably.
  const size_t literal = kind == kLiteral ? ~size_t{0} : 0;
  const size_t short_copy = 0 - (kind & 1);
  const size_t length = (((tag >> 2) & (~short_copy | 7)) + 1) + (short_copy & 3);
  const size_t offset =
      (load<uint16_t>(stream.in + 1) & ~(short_copy << 8)) | (short_copy & (tag << 3) & 0x700);
  if ((kind == kCopy4) | ((length & literal) > kLongestShortLiteral) |
      ((literal == 0) & (offset - 1 >= stream.produced()))) {
    return false;
  }
  const uint8_t* source = kind == kLiteral ? stream.in + 1 : stream.out - offset;
  const size_t distance = offset | literal;
  if ((length <= 32) & (distance >= length)) [[likely]] {
    move_bytes<32>(stream.out, source);
  } else {
    move_any(stream.out, source, length, distance);
  }
  stream.out += length;
  stream.in += kind == kLiteral ? 2 + (tag >> 2) : 1 + kind;
  return true;
}

/// Keeps the compiler from reordering a sum, which would lengthen the chain from one element to the next.
const uint8_t* computed_early(const uint8_t* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

/// What each tag means to the decoder of words.
struct WordTables {
  /// Of a copy, the offset is `high_offset` plus the bits of `offset_mask` after the tag.
  std::array<uint32_t, 256> offset_mask;
  std::array<uint32_t, 256> high_offset;
  /// Of a copy that completes a word, the bytes that it fills, and the tag of the literal that fills the
  /// others. For other elements that is no tag at all.
  std::array<uint64_t, 256> copied_bytes;
  std::array<uint32_t, 256> literal_tag;
};

constexpr WordTables kTables = [] {
  WordTables tables{};
  tables.literal_tag.fill(UINT32_MAX);
  for (unsigned tag = 0; tag < 256; ++tag) {
    if ((tag & 3) == kLiteral || (tag & 3) == kCopy4) continue;
    const bool is_short = (tag & 3) == kCopy1;
    const unsigned length = is_short ? 4 + ((tag >> 2) & 7) : 1 + (tag >> 2);
    tables.offset_mask[tag] = is_short ? 0xFF : 0xFFFF;
    tables.high_offset[tag] = is_short ? (tag >> 5) << 8 : 0;
    if (length < 4 || length > 7) continue;
    tables.copied_bytes[tag] = ~uint64_t{0} << (8 * (8 - length));
    tables.literal_tag[tag] = (7 - length) << 2;
  }
  return tables;
}();

/// Decodes a literal and a copy that together make one word, whose copied bytes come from a whole earlier
/// word. Returns false, having done nothing, if those are not what comes next. Does not advance the output.
[[gnu::always_inline]] inline bool decode_pair(Stream& stream, uint64_t& word) {
  const size_t tag = *stream.in;
  const uint64_t copy = load<uint64_t>(stream.in + 2) >> (2 * tag % 64);
  const size_t copy_tag = copy & 0xFF;
  const size_t offset =
      (static_cast<uint32_t>(copy >> 8) & kTables.offset_mask[copy_tag]) + kTables.high_offset[copy_tag];
  if (kTables.literal_tag[copy_tag] != tag || offset < 8 || offset > stream.produced()) return false;
  const uint64_t copied = kTables.copied_bytes[copy_tag];
  word = (load<uint64_t>(stream.out - offset) & copied) | (load<uint64_t>(stream.in + 1) & ~copied);
  stream.in = computed_early(stream.in + (tag >> 2) + 3) + (copy & 3);
  return true;
}

/// Up to where pairs are sure to have room, since one takes no more input than it gives output.
const uint8_t* end_of_pairs(const Stream& stream) {
  return stream.out + (std::min(stream.input_left(), stream.output_left()) - kLongestMove) / 8 * 8;
}

[[gnu::always_inline]] inline void decode_pairs(Stream& stream) {
  const uint8_t* const end = end_of_pairs(stream);
  for (uint64_t word = 0; stream.out != end && decode_pair(stream, word); stream.out += 8) {
    std::memcpy(stream.out, &word, sizeof(word));
  }
}

/// Whether the four bytes are a literal of one byte and a copy of the other seven from the word before.
bool is_increment(uint32_t bytes) {
  return (bytes & 0xFFFF00FF) == (8 << 24 | ((7 - 4) << 2 | kCopy1) << 16);
}

/// For ascending integers. Every step is the same size, so there is no chain to wait on.
[[gnu::always_inline]] inline void decode_increments(Stream& stream) {
  const uint8_t* const end = end_of_pairs(stream);
  const uint64_t high_bytes = load<uint64_t>(stream.out - 8) & ~uint64_t{0xFF};
  for (; stream.out != end && is_increment(load<uint32_t>(stream.in)); stream.in += 4, stream.out += 8) {
    const uint64_t word = high_bytes | stream.in[1];
    std::memcpy(stream.out, &word, sizeof(word));
  }
}

/// 1 if the element that these bytes start repeats the last word a whole number of times, otherwise 0.
size_t is_run(uint32_t bytes) {
  constexpr uint32_t kOnce = 8 << 8 | (8 - 4) << 2 | kCopy1;
  constexpr uint32_t kOften = 8 << 8 | 7 << 2 | 2;
  return size_t{(bytes & 0xFFFF) == kOnce} | size_t{(bytes & 0xFFFF1F) == kOften};
}

/// For integers that repeat: whether a run follows a word is too irregular for a branch.
[[gnu::always_inline]] inline void decode_pairs_and_runs(Stream& stream) {
  for (uint64_t word = 0; has_room(stream) && decode_pair(stream, word);) {
    for (size_t i = 0; i <= kLongestMove; i += 8) std::memcpy(stream.out + i, &word, sizeof(word));
    const auto next = load<uint32_t>(stream.in);
    const size_t taken = 0 - is_run(next);
    stream.out += 8 + (((next & 0xE0) / 4 + 8) & taken);
    stream.in += ((next & 3) + 1) & taken;
  }
}

}  // namespace

void decode_singly(Stream& shared, size_t input_budget) {
  shared = run_for_cpu([stream = shared, input_budget]() mutable {
    const uint8_t* const end = stream.in + std::min(input_budget, stream.input_left());
    while (stream.in < end) {
      if (has_room(stream) && decode_common_element(stream)) [[likely]]
        continue;
      Stream advanced = stream;
      if (!decode_element(advanced)) break;
      stream = advanced;
    }
    return stream;
  });
}

// Integers that need less than their 64 bits mostly become a literal for the low bytes and a copy for the
// rest. Taking both at once halves the chain. Writing whole words also lets a later copy take its bytes from
// a store that is still under way, which stalls the processor if they come from two.
void decode_words(Stream& shared) {
  shared = run_for_cpu([stream = shared]() mutable {
    // Goes on while there is a word for every other element.
    constexpr ptrdiff_t kMostCredit = 256;
    ptrdiff_t credit = 32;
    bool has_runs = false;
    while (credit > 0 && has_room(stream)) {
      const uint8_t* const start = stream.out;
      if (has_runs) {
        decode_pairs_and_runs(stream);
      } else if (is_increment(load<uint32_t>(stream.in)) && stream.produced() >= 8) {
        decode_increments(stream);
        if (uint64_t word = 0; has_room(stream) && decode_pair(stream, word)) {
          std::memcpy(stream.out, &word, sizeof(word));
          stream.out += 8;
          continue;
        }
      } else {
        decode_pairs(stream);
      }
      credit = std::min(credit + (stream.out - start), kMostCredit) - 4;
      if (!has_room(stream)) break;
      has_runs |= is_run(load<uint32_t>(stream.in)) != 0;
      if (!decode_common_element(stream)) break;
    }
    return stream;
  });
}

}  // namespace thresher::snappy
