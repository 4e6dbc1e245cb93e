#pragma once

#include <cstddef>

namespace thresher {

/// Raw memory, aligned to a cache line.
struct RawBlock {
  void* data;
  size_t size;
};

inline constexpr size_t kLargestBlock = size_t{1} << 46;

/// The size of the smallest block that holds `bytes`, which is at most `kLargestBlock`.
size_t block_size_for(size_t bytes);

/// A block of such a size, from those released earlier when possible: fresh memory costs a page fault per
/// page, which is a large share of a short query. Before it takes fresh memory, it gives back idle blocks
/// that would bring the process's total past `ceiling`. Null if the system has no more.
void* acquire_block(size_t size, size_t ceiling);

/// Takes back what `acquire_block` gave, on any thread.
void release_block(RawBlock block);

}  // namespace thresher
