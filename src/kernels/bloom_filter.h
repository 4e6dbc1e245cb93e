#pragma once

#include <cstddef>
#include <cstdint>

#include "base/array.h"
#include "vector/vector.h"

namespace thresher {

/// An approximate set of keys: one or two outsiders in a hundred pass, and fewer if it is small. Filled by
/// many threads.
class BloomFilter {
 public:
  explicit BloomFilter(size_t count);

  /// Adds the first `count` rows, at most a batch, of a column.
  void insert(const Vector& keys, size_t count);
  /// Selects the rows whose keys may be members, by the conventions of kernels/select.h.
  size_t select(const Vector& keys, Rows rows, uint32_t* out) const;

 private:
  Array<uint32_t> words_;
};

}  // namespace thresher
