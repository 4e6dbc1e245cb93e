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

/// Returns a block whose size came from `block_size_for`, or null if the system has no memory. Released
/// blocks are reused when possible, because page faults are a large share of a short query. Before fresh
/// memory is taken, idle blocks that would bring the process's total past `ceiling` are freed.
void* acquire_block(size_t size, size_t ceiling);

/// Returns a block from `acquire_block` to the pool. Any thread may call it.
void release_block(RawBlock block);

/// Gives about so many bytes of idle blocks back to the system.
void free_idle_blocks(size_t bytes);

}  // namespace thresher
