#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>

namespace thresher {

/// The positions of rows that are still in play: 32-bit indices, strictly ascending. Copies are cheap, since
/// they share their indices until one changes, and each may be used by a different thread.
class [[gnu::visibility("default")]] Selection {
 public:
  static Selection empty() { return {}; }
  /// Empty, with room for so many positions. Here and below, a count past 2^32 raises OutOfRange.
  static Selection with_capacity(size_t capacity);
  /// 0 to count - 1.
  static Selection identity(size_t count);
  /// Copies the indices. Raises InvalidInput unless they ascend.
  static Selection from_indices(std::span<const uint32_t> indices);
  /// The positions below `count` for which `keep(position)` is true.
  template <typename Predicate>
  static Selection from_predicate(size_t count, Predicate keep) {
    Selection selection = with_capacity(count);
    for (size_t position = 0; position < count; ++position) {
      selection.indices_[selection.size_] = static_cast<uint32_t>(position);
      selection.size_ += keep(position) ? 1 : 0;
    }
    return selection;
  }

  Selection(const Selection& other);
  Selection(Selection&& other) noexcept
      : indices_(std::exchange(other.indices_, nullptr)), size_(std::exchange(other.size_, 0)) {}
  Selection& operator=(Selection other) noexcept {
    std::swap(indices_, other.indices_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Selection();

  /// Appends a position, which ends the life of iterators and of `indices()`. Raises InvalidInput unless it
  /// is above the last, and OutOfRange if it is past 32 bits.
  void push(size_t position);

  size_t size() const { return size_; }
  bool is_empty() const { return size_ == 0; }
  /// Empty past the end.
  std::optional<uint32_t> get(size_t slot) const {
    return slot < size_ ? std::optional(indices_[slot]) : std::nullopt;
  }
  std::span<const uint32_t> indices() const { return {indices_, size_}; }
  const uint32_t* begin() const { return indices_; }
  const uint32_t* end() const { return indices_ + size_; }

  /// The share of `count` rows that survive; 1.0 when there were none.
  double selectivity(size_t count) const {
    return count == 0 ? 1.0 : static_cast<double>(size_) / static_cast<double>(count);
  }
  /// This indexes into `earlier`; the result indexes what `earlier` did. Raises OutOfRange for a position
  /// that is not below `earlier.size()`.
  Selection compose(const Selection& earlier) const;
  /// The positions that are not in `taken`.
  Selection without(const Selection& taken) const;
  /// The positions below `count` that are not held.
  Selection complement(size_t count) const;

 private:
  friend struct SelectionStorage;

  Selection() = default;

  /// Holds one reference to counted memory.
  uint32_t* indices_ = nullptr;
  size_t size_ = 0;
};

}  // namespace thresher
