#include "base/buffer.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/block_pool.h"
#include "base/error.h"
#include "base/memory_budget.h"

namespace thresher {

Buffer::Buffer(size_t bytes) {
  constexpr size_t kOverhead = sizeof(Header) + kPadding;
  if (bytes > SIZE_MAX - kOverhead) fail(ErrorKind::OutOfMemory, "could not allocate {} bytes", bytes);
  const Block block = acquire_block(bytes + kOverhead);
  header_ =
      new (block.data) Header{{1}, block.size - kOverhead, block.size, MemoryBudget::current(), nullptr};
  if (header_->budget) header_->budget->charge(block.size);
}

Buffer Buffer::keeping(std::shared_ptr<const void> owner) {
  Buffer buffer(0);
  buffer.header_->capacity = 0;
  buffer.header_->owner = std::move(owner);
  return buffer;
}

void Buffer::grow(size_t bytes, size_t kept) {
  Buffer larger(std::max(bytes, 2 * capacity()));
  if (kept > 0) std::memcpy(larger.data(), data(), kept);
  *this = std::move(larger);
}

void Buffer::destroy() {
  const Block block{header_, header_->block_size};
  if (header_->budget) header_->budget->release(block.size);
  header_->~Header();
  release_block(block);
}

}  // namespace thresher
