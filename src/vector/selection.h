#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.h"
#include "thresher/selection.h"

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

inline Rows rows_of(const Selection& selection) { return {selection.begin(), selection.size()}; }

/// The buffer under a selection, which the public header does not show.
struct SelectionStorage {
  /// The first `size` indices of a buffer that a kernel has filled, without a copy.
  static Selection adopt(Buffer indices, size_t size) {
    Selection selection;
    selection.indices_ = static_cast<uint32_t*>(indices.release());
    selection.size_ = size;
    return selection;
  }
  static Buffer of(const Selection& selection) { return Buffer::sharing(selection.indices_); }
};

}  // namespace thresher
