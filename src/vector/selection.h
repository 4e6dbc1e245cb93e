#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.h"

namespace thresher {

/// The most rows in a batch.
inline constexpr size_t kBatchCapacity = 2048;

/// 0, 1, 2, ... and 0, 0, 0, ..., `kBatchCapacity` of each: they let one loop serve every encoding.
const uint32_t* identity_indices();
const uint32_t* zero_indices();

/// A view of ascending positions in a batch.
struct Rows {
  const uint32_t* indices;
  size_t count;

  /// The first `count` positions; at most `kBatchCapacity`.
  static Rows all(size_t count) { return {identity_indices(), count}; }

  /// Whether the positions are 0 to count - 1.
  bool is_dense() const { return count == 0 || indices[count - 1] == count - 1; }
  uint32_t operator[](size_t slot) const { return indices[slot]; }
  const uint32_t* begin() const { return indices; }
  const uint32_t* end() const { return indices + count; }
};

/// Writes the positions of `rows` that are not in `taken` to `out`, which may be where `rows` is.
/// Returns how many.
size_t subtract_rows(Rows rows, Rows taken, uint32_t* out);

/// The positions that are still in play, ascending. Copies share their indices until one changes.
class Selection {
 public:
  static Selection empty() { return {}; }
  static Selection with_capacity(size_t capacity) { return {Buffer(capacity * sizeof(uint32_t)), 0}; }
  static Selection identity(size_t count);
  /// Adopts a buffer whose first `size` indices a kernel has filled.
  static Selection from_indices(Buffer indices, size_t size) { return {std::move(indices), size}; }
  template <typename Predicate>
  static Selection from_predicate(size_t count, Predicate keep) {
    Selection selection = with_capacity(checked_count(count));
    auto* out = selection.buffer_.data<uint32_t>();
    for (size_t position = 0; position < count; ++position) {
      out[selection.size_] = static_cast<uint32_t>(position);
      selection.size_ += keep(position) ? 1 : 0;
    }
    return selection;
  }

  /// Appends a position above the last. One past 32 bits raises OutOfRange.
  void push(size_t position);

  size_t size() const { return size_; }
  bool is_empty() const { return size_ == 0; }
  /// Empty past the end.
  std::optional<uint32_t> get(size_t slot) const {
    return slot < size_ ? std::optional(begin()[slot]) : std::nullopt;
  }
  std::span<const uint32_t> indices() const { return {begin(), size_}; }
  const uint32_t* begin() const { return buffer_.data<uint32_t>(); }
  const uint32_t* end() const { return begin() + size_; }
  Rows rows() const { return {begin(), size_}; }
  const Buffer& buffer() const { return buffer_; }

  /// The share of `count` rows that survive; 1.0 when there were none.
  double selectivity(size_t count) const {
    return count == 0 ? 1.0 : static_cast<double>(size_) / static_cast<double>(count);
  }
  /// This indexes into `earlier`; the result indexes what `earlier` did.
  Selection compose(const Selection& earlier) const;
  /// The positions that are not in `taken`.
  Selection without(const Selection& taken) const;
  /// The positions below `count` that are not held.
  Selection complement(size_t count) const;

 private:
  Selection() = default;
  Selection(Buffer indices, size_t size) : buffer_(std::move(indices)), size_(size) {}

  static size_t checked_count(size_t count);

  Buffer buffer_;
  size_t size_ = 0;
};

}  // namespace thresher
