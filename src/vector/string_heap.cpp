#include "vector/string_heap.h"

#include <algorithm>

#include "base/error.h"

namespace thresher {

void StringHeap::keep(const Buffer& buffer) {
  if (buffers_.empty() || buffers_.back() != buffer) buffers_.push_back(buffer);
}

void StringHeap::keep(const std::shared_ptr<const StringHeap>& heap) {
  if (heap && heap.get() != this && (heaps_.empty() || heaps_.back() != heap)) heaps_.push_back(heap);
}

void StringHeap::add_block(size_t size) {
  constexpr size_t kFirstBlock = size_t{3} << 10;
  constexpr size_t kLargestBlock = size_t{240} << 10;
  if (size > UINT32_MAX) fail(ErrorKind::OutOfRange, "a string of {} bytes is past the limit of 4 GiB", size);
  block_size_ = std::clamp(4 * block_size_, kFirstBlock, kLargestBlock);
  const Buffer& block = buffers_.emplace_back(std::max(size, block_size_));
  next_ = block.data<char>();
  room_ = std::min<size_t>(block.capacity(), UINT32_MAX);
}

}  // namespace thresher
