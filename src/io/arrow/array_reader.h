#pragma once

#include "io/arrow/array_layout.h"
#include "io/stored_dictionary.h"

struct ArrowArray;

namespace thresher {

/// Makes vectors of one column's Arrow arrays. It borrows values where it can, and otherwise works only on
/// the rows that are asked for.
class ArrayReader {
 public:
  ArrayReader(const ArrayLayout& layout, std::string column_name)
      : layout_(layout), column_name_(std::move(column_name)) {}

  /// As `MorselReader::read`, for rows of `array` from `first` on. `owner` keeps the array alive.
  void read(const ArrowArray& array, const Buffer& owner, size_t first, size_t count, Rows wanted,
            Vector& out);

 private:
  struct Window;

  void read_flat(const ArrayLayout& layout, const Window& window, Vector& out) const;
  void read_fixed_width(const ArrayLayout& layout, const Window& window, Vector& out) const;
  void read_dictionary(const Window& window, Vector& out);
  void read_runs(const Window& window, Vector& out);

  const ArrayLayout& layout_;
  std::string column_name_;
  StoredDictionary dictionary_;
  /// What `dictionary_` was made from.
  const ArrowArray* dictionary_array_ = nullptr;
  Buffer indices_;
};

}  // namespace thresher
