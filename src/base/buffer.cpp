#include "base/buffer.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "base/block_pool.h"
#include "base/error.h"
#include "base/fault_injection.h"
#include "base/memory_manager.h"
#include "base/memory_size.h"

namespace thresher {

namespace {

[[noreturn]] void refuse(size_t bytes) {
  fail(ErrorKind::OutOfMemory,
       "The system has no room for {} more. A lower memory_limit makes queries spill sooner",
       memory_size_text(bytes));
}

}  // namespace

Buffer::Buffer(size_t bytes) {
  constexpr size_t kOverhead = sizeof(Header) + kPadding;
  if (bytes > kLargestBlock - kOverhead) refuse(bytes);
  const size_t size = block_size_for(bytes + kOverhead);
  const std::shared_ptr<MemoryBudget>& budget = MemoryBudget::current();
  if (budget) budget->charge(size);
  void* block = is_injected(Fault::Allocation)
                    ? nullptr
                    : acquire_block(size, budget ? budget->manager().limit() : SIZE_MAX);
  if (block == nullptr) {
    if (budget) budget->release(size);
    refuse(bytes);
  }
  header_ = new (block) Header{{1}, size - kOverhead, size, budget, nullptr};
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
  const RawBlock block{header_, header_->block_size};
  if (header_->budget) header_->budget->release(block.size);
  header_->~Header();
  release_block(block);
}

}  // namespace thresher
