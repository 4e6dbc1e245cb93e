#pragma once

#include <cstddef>

namespace thresher {

/// Raw memory, aligned to a cache line.
struct Block {
  void* data;
  size_t size;
};

/// A block of at least `bytes`, from those released earlier when possible: fresh memory costs a page
/// fault per page, which is a large share of a short query. Raises OutOfMemory.
Block acquire_block(size_t bytes);

/// Takes back what `acquire_block` gave, on any thread.
void release_block(Block block);

}  // namespace thresher
