#pragma once

#include "base/array.h"
#include "vector/vector.h"

struct ArrowArray;

namespace thresher {

/// Copies rows of vectors into one Arrow array, of the type that `arrow_format` names.
class ArrayBuilder {
 public:
  explicit ArrayBuilder(const LogicalType& type);

  void append(const Vector& source, Rows rows);
  size_t string_bytes() const { return bytes_.size(); }
  /// Hands the buffers over. Call once, last.
  void finish(ArrowArray& out) const;

 private:
  void append_validity(const Vector& source, Rows rows);
  void append_strings(const Vector& source, Rows rows);
  /// Makes room in `values_` for `count` more.
  template <typename T>
  T* extend(size_t count);

  LogicalType type_;
  size_t length_ = 0;
  size_t null_count_ = 0;
  /// Empty until there is a NULL.
  Array<uint64_t> validity_;
  /// For strings, their offsets.
  Array<std::byte> values_;
  Array<char> bytes_;
};

}  // namespace thresher
