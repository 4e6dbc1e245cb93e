#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace thresher {

/// A string in 16 bytes: its size, then either up to 12 bytes padded with zeros, or its first 4 bytes
/// and a pointer to all of them. The vector that holds a view keeps those bytes alive.
class alignas(8) StringView {
 public:
  static constexpr uint32_t kInlineSize = 12;

  /// Uninitialized; `StringView{}` is the empty string.
  StringView() = default;
  StringView(const char* data, uint32_t size) : size_(size) {
    // The words are put together in registers: reading back bytes that were copied in pieces would stall.
    const auto load = [data](uint32_t offset, auto word) {
      std::memcpy(&word, data + offset, sizeof(word));
      return uint64_t{word};
    };
    uint64_t prefix = 0;
    uint64_t rest = 0;
    if (size >= kPrefixSize) {
      prefix = load(0, uint32_t{});
      if (size > kInlineSize) {
        rest = reinterpret_cast<uintptr_t>(data);
      } else if (size >= sizeof(rest)) {
        rest = load(size - 8, uint64_t{}) >> 8 * (kInlineSize - size);
      } else {
        rest = load(size - 4, uint32_t{}) >> 8 * (8 - size);
      }
    } else if (size > 0) {
      prefix = load(0, uint8_t{}) | load(size / 2, uint8_t{}) << 8 * (size / 2) |
               load(size - 1, uint8_t{}) << 8 * (size - 1);
    }
    std::memcpy(bytes_.data(), &prefix, kPrefixSize);
    std::memcpy(&bytes_[kPrefixSize], &rest, sizeof(rest));
  }
  explicit StringView(std::string_view text) : StringView(text.data(), static_cast<uint32_t>(text.size())) {}

  /// Faster than the constructor, where 12 bytes at `data` may be read whatever the size.
  static StringView from_padded(const char* data, uint32_t size) {
    uint32_t prefix = 0;
    uint64_t rest = 0;
    std::memcpy(&prefix, data, sizeof(prefix));
    std::memcpy(&rest, data + kPrefixSize, sizeof(rest));
    if (size > kInlineSize) {
      rest = reinterpret_cast<uintptr_t>(data);
    } else if (size > kPrefixSize) {
      rest &= ~uint64_t{0} >> (8 * (kInlineSize - size));
    } else {
      prefix &= static_cast<uint32_t>((uint64_t{1} << (8 * size)) - 1);
      rest = 0;
    }
    StringView view;
    view.size_ = size;
    std::memcpy(view.bytes_.data(), &prefix, sizeof(prefix));
    std::memcpy(&view.bytes_[kPrefixSize], &rest, sizeof(rest));
    return view;
  }

  uint32_t size() const { return size_; }
  bool is_inline() const { return size_ <= kInlineSize; }
  /// Points into this object when the string is inline.
  const char* data() const {
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), &bytes_[kPrefixSize], sizeof(pointer));
    return is_inline() ? bytes_.data() : pointer;
  }
  std::string_view text() const { return {data(), size_}; }

  /// The size and the first 4 bytes.
  uint64_t head() const { return word(0); }
  /// The other 8 bytes of an inline string.
  uint64_t tail() const { return word(1); }

  bool operator==(const StringView& other) const {
    if (head() != other.head()) return false;
    return tail() == other.tail() || (!is_inline() && std::memcmp(data(), other.data(), size_) == 0);
  }
  /// Strings are ordered by their bytes, taken as unsigned.
  std::strong_ordering operator<=>(const StringView& other) const {
    const uint32_t prefix = __builtin_bswap32(static_cast<uint32_t>(head() >> 32));
    const uint32_t other_prefix = __builtin_bswap32(static_cast<uint32_t>(other.head() >> 32));
    return prefix != other_prefix ? prefix <=> other_prefix : compare_past_prefix(other);
  }

 private:
  static constexpr uint32_t kPrefixSize = 4;

  /// Strings that differ early, as most do, are told apart by words, without a call.
  std::strong_ordering compare_past_prefix(const StringView& other) const {
    const auto word_at = [](const char* bytes) {
      uint64_t word = 0;
      std::memcpy(&word, bytes, sizeof(word));
      return __builtin_bswap64(word);
    };
    // Both have 12 bytes to read, and zeros order as the end of a string does, but for ties.
    const uint64_t next = word_at(data() + kPrefixSize);
    const uint64_t other_next = word_at(other.data() + kPrefixSize);
    if (next != other_next) return next <=> other_next;
    if (is_inline() || other.is_inline()) return size_ <=> other.size_;
    const uint32_t end = std::min({size_, other.size_, kInlineSize + 8});
    const uint64_t last = word_at(data() + end - 8);
    const uint64_t other_last = word_at(other.data() + end - 8);
    return last != other_last ? last <=> other_last : text().substr(end) <=> other.text().substr(end);
  }

  uint64_t word(size_t index) const {
    uint64_t result = 0;
    std::memcpy(&result, reinterpret_cast<const char*>(this) + index * sizeof(result), sizeof(result));
    return result;
  }

  uint32_t size_;
  std::array<char, kInlineSize> bytes_;
};

static_assert(sizeof(StringView) == 16);

}  // namespace thresher
