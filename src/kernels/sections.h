#pragma once

#include <cstring>
#include <span>

#include "base/array.h"

namespace thresher {

// An encoded column is one run of bytes without pointers: a sequence of sections, each an array of plain
// values. A section has its size in bytes, as 8 bytes, then its values, then zeros up to a multiple of 8.

class SectionWriter {
 public:
  /// Appends a section, and returns its uninitialized values, which are padded as a `Buffer` is and stay
  /// where they are until the next call.
  template <typename T>
  T* add(size_t count) {
    const size_t start = words_.size();
    const size_t bytes = count * sizeof(T);
    words_.resize(start + 1 + (bytes + 7) / 8);
    words_[words_.size() - 1] = 0;
    words_[start] = bytes;
    return reinterpret_cast<T*>(&words_[start + 1]);
  }
  template <typename T>
  void add_copy(const T* values, size_t count) {
    T* copy = add<T>(count);
    if (count > 0) std::memcpy(copy, values, count * sizeof(T));
  }

  std::span<const uint64_t> words() const { return {words_.data(), words_.size()}; }
  /// It starts with the words.
  const Buffer& buffer() const { return words_.buffer(); }

 private:
  Array<uint64_t> words_;
};

/// Reads sections in the order in which they were written. Their bytes must be padded as a `Buffer` is.
class SectionReader {
 public:
  explicit SectionReader(const uint64_t* words) : next_(words) {}

  template <typename T>
  std::span<const T> next() {
    const uint64_t bytes = *next_++;
    return {reinterpret_cast<const T*>(std::exchange(next_, next_ + (bytes + 7) / 8)), bytes / sizeof(T)};
  }

 private:
  const uint64_t* next_;
};

}  // namespace thresher
