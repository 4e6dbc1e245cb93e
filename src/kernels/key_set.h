#pragma once

#include <cstddef>
#include <cstdint>

#include "base/array.h"
#include "kernels/compare.h"
#include "vector/vector.h"

namespace thresher {

/// Whether other threads fill a set at the same time, which takes locked writes.
enum class Writers : uint8_t { One, Many };

/// An exact set of integers from a narrow range, a bit for each, that also numbers its members in order.
/// Filled by many threads, sealed by one, then read by many.
class KeyBitmap {
 public:
  /// Whether `count` keys are close enough together for a bitmap to beat a hash table.
  static bool suits(IntegerRange range, size_t count);
  static bool can_hold(IntegerRange range) { return range.span() < kLargestSpan; }

  explicit KeyBitmap(IntegerRange range);

  /// Writes the offset from the range's start of each of a flat column's first `count` entries. Entries that
  /// are NULL or out of range get an offset that is never a member.
  void offsets_of(const Vector& column, size_t count, uint32_t* offsets) const;
  /// Writes the bitmap offsets of integers that are stored as frame-of-reference offsets from `base`, which
  /// are unsigned and below 2^31.
  void offsets_of(const Vector& stored_offsets, int64_t base, size_t count, uint32_t* offsets) const;
  void insert(const uint32_t* offsets, size_t count, Writers writers);
  void seal();

  IntegerRange range() const { return range_; }
  size_t size() const { return size_; }
  /// `part` is within the range, and not empty.
  bool has_member_in(IntegerRange part) const;
  /// Selects the rows whose offsets are members, by the conventions of kernels/select.h.
  size_t select(const uint32_t* offsets, Rows rows, uint32_t* out) const;
  /// Replaces each member's offset with the number of smaller members.
  void rank(uint32_t* offsets, size_t count) const;

 private:
  static constexpr uint64_t kLargestSpan = uint64_t{1} << 30;

  IntegerRange range_;
  uint32_t outside_;
  size_t size_ = 0;
  Array<uint64_t> bits_;
  /// The number of members before each word of `bits_`.
  Array<uint32_t> ranks_;
};

}  // namespace thresher
