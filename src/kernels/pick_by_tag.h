#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace thresher {

/// For each tag, a range of offsets and where its values start in an array. A range is at most 65,535 long.
struct TagRanges {
  static constexpr size_t kTags = 128;

  std::array<uint32_t, kTags> firsts{};
  /// The size in the low half, and the start in the high half.
  std::array<uint32_t, kTags> extents{};
  /// No tag from this one on has a range.
  size_t end = 0;

  void set(uint8_t tag, uint32_t first, uint32_t size, uint32_t start);
};

/// Sets out[i] to the value of offsets[i] in the range of tags[i]. `offsets` are 32-bit numbers that need not
/// be aligned. Returns false, with `out` undefined, if one is outside its range.
bool pick_by_tag(const uint8_t* tags, const uint8_t* offsets, size_t count, const TagRanges& ranges,
                 const uint64_t* values, uint64_t* out);

}  // namespace thresher
