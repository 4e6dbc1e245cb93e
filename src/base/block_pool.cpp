#include "base/block_pool.h"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <vector>

#include <span>
#include <utility>
#include "base/system_limits.h"

namespace thresher {
namespace {

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool kPooling = false;  // Sanitizers must see every allocation and release.
#else
constexpr bool kPooling = true;
#endif

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSmallest = 256;
/// `free` keeps pages for itself, so after so many bytes it is told to return them. The process may pass its
/// limit by this much; with less, more pages are returned only to be faulted in again.
constexpr size_t kBytesBetweenTrims = size_t{48} << 20;
/// Each huge page that has moved may be a mapping of its own, and a process may have only 65,530 of those.
constexpr size_t kMostMovedBytes = size_t{32} << 30;
/// Four sizes to each power of two waste at most a fifth of a block.
constexpr size_t kClassCount = 4 * 47;
/// Batch-sized blocks stay with their thread, so that reusing them takes no lock.
constexpr size_t kLargestThreadBlock = size_t{80} << 10;
constexpr size_t kThreadCacheBytes = size_t{4} << 20;

struct SizeClass {
  size_t index;
  size_t size;
};

SizeClass size_class(size_t bytes) {
  const size_t last = std::max(bytes, kSmallest + 1) - 1;
  const auto shift = static_cast<size_t>(std::bit_width(last)) - 3;
  const size_t quarters = last >> shift;
  return {4 * shift + quarters - 4, (quarters + 1) << shift};
}

void* map_huge_pages(size_t size) {
  void* mapped = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t lead = -reinterpret_cast<uintptr_t>(mapped) % kHugePage;
  char* aligned = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(aligned + size, kHugePage - lead);
  madvise(aligned, size, MADV_HUGEPAGE);
  return aligned;
}

bool is_mapped(size_t size) { return kPooling && size >= kHugePage; }

/// Not `aligned_alloc`: before glibc 2.38 it never reuses a freed block for one of the same size, and the
/// heap of a query that spills grows to several times what is in use. What `malloc` gave is noted just before
/// the block.
void* allocate_aligned(size_t size) {
  char* start = static_cast<char*>(std::malloc(size + kCacheLine));
  if (start == nullptr) return nullptr;
  char* aligned = start + kCacheLine - reinterpret_cast<uintptr_t>(start) % kCacheLine;
  reinterpret_cast<void**>(aligned)[-1] = start;
  return aligned;
}

void* system_allocate(size_t size) {
  if (!kPooling) return std::aligned_alloc(kCacheLine, size);
  return is_mapped(size) ? map_huge_pages(size) : allocate_aligned(size);
}

void system_free(RawBlock block) {
  if (is_mapped(block.size)) {
    munmap(block.data, block.size);
  } else {
    std::free(kPooling ? static_cast<void**>(block.data)[-1] : block.data);
  }
}

/// Cuts mapped blocks into their whole huge pages, each of which is a block of its own, and frees the rest.
std::vector<RawBlock> huge_pages_of(std::span<const RawBlock> blocks) {
  std::vector<RawBlock> pages;
  for (const RawBlock block : blocks) {
    char* const start = static_cast<char*>(block.data);
    const size_t whole = is_mapped(block.size) ? block.size / kHugePage * kHugePage : 0;
    for (size_t at = 0; at < whole; at += kHugePage) pages.push_back({start + at, kHugePage});
    if (whole == 0) {
      system_free(block);
    } else if (whole < block.size) {
      munmap(start + whole, block.size - whole);
    }
  }
  return pages;
}

/// Moves some of the pages into a fresh block, which spares the system clearing new ones for it.
void move_huge_pages(std::vector<RawBlock>& pages, RawBlock to) {
  // The source stays mapped, so that no other thread is given its addresses before it is freed.
  constexpr int kMove = MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP;
  for (size_t filled = 0; filled < to.size && !pages.empty(); filled += kHugePage) {
    char* const target = static_cast<char*>(to.data) + filled;
    const size_t size = std::min(kHugePage, to.size - filled);
    if (mremap(pages.back().data, size, size, kMove, target) == MAP_FAILED) {
      // A move that fails late has already unmapped its target.
      void(mmap(target, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
                0));
      return;
    }
    system_free(pages.back());
    pages.pop_back();
  }
}

/// Idle blocks by size class.
class FreeLists {
 public:
  void* take(SizeClass wanted) {
    auto& list = lists_[wanted.index];
    if (list.empty()) return nullptr;
    const RawBlock block = list.back().block;
    list.pop_back();
    bytes_ -= block.size;
    return block.data;
  }

  void put(RawBlock block) {
    lists_[size_class(block.size).index].push_back({block, ++clock_});
    bytes_ += block.size;
  }

  /// Removes blocks until they add up to `bytes` or none is left. Those that have been idle longest go first,
  /// so that what one statement left behind does not push out what the next ones reuse.
  void evict(size_t bytes, std::vector<RawBlock>& evicted, size_t least_size = 0) {
    const std::span lists = std::span(lists_).subspan(size_class(least_size).index);
    const auto oldest_of = [](const std::vector<Idle>& list) {
      return list.empty() ? UINT64_MAX : list[0].since;
    };
    for (const size_t target = bytes_ - std::min(bytes, bytes_); bytes_ > target;) {
      std::vector<Idle>& list = *std::ranges::min_element(lists, {}, oldest_of);
      if (list.empty()) return;
      // Taking an eighth of a list at a time keeps moving the rest cheap.
      const auto end = list.begin() + static_cast<ptrdiff_t>(list.size() / 8 + 1);
      for (auto each = list.begin(); each != end; ++each) bytes_ -= evicted.emplace_back(each->block).size;
      list.erase(list.begin(), end);
    }
  }

  size_t bytes() const { return bytes_; }

 private:
  struct Idle {
    RawBlock block;
    uint64_t since;
  };

  std::array<std::vector<Idle>, kClassCount> lists_;
  uint64_t clock_ = 0;
  size_t bytes_ = 0;
};

/// The process's idle blocks. Idle and used blocks together stay near the most that was ever in use,
/// so pooling hardly raises the peak.
class SharedPool {
 public:
  void* acquire(SizeClass wanted, size_t ceiling) {
    std::vector<RawBlock> evicted;
    size_t allowed = 0;
    bool trims = false;
    bool moves_pages = false;
    {
      const std::lock_guard lock(mutex_);
      used_ += wanted.size;
      peak_ = std::max(peak_, used_);
      if (void* data = idle_.take(wanted)) return data;
      allowed = std::min(peak_ + peak_ / 4, ceiling);
      if (used_ + idle_.bytes() > allowed && is_mapped(wanted.size))
        idle_.evict(wanted.size, evicted, kHugePage);
      if (used_ + idle_.bytes() > allowed) idle_.evict(used_ + idle_.bytes() - allowed, evicted);
      for (const RawBlock block : evicted) untrimmed_ += is_mapped(block.size) ? 0 : block.size;
      trims = untrimmed_ >= kBytesBetweenTrims;
      if (trims) untrimmed_ = 0;
      moves_pages = is_mapped(wanted.size) && used_ + idle_.bytes() < kMostMovedBytes;
    }
    std::vector<RawBlock> pages = huge_pages_of(evicted);
    // Mapping takes no memory yet, so it can come before the pages are freed.
    void* data = moves_pages ? system_allocate(wanted.size) : nullptr;
    if (data != nullptr) move_huge_pages(pages, {data, wanted.size});
    keep_or_free(std::move(pages), allowed);
    if (trims) malloc_trim(0);
    if (data == nullptr) data = system_allocate(wanted.size);
    if (data == nullptr) {
      const std::lock_guard lock(mutex_);
      used_ -= wanted.size;
    }
    return data;
  }

  void release(RawBlock block) {
    {
      const std::lock_guard lock(mutex_);
      used_ -= block.size;
      if (idle_.bytes() + block.size <= idle_limit_) return idle_.put(block);
    }
    system_free(block);
  }

  void free_idle(size_t bytes) {
    std::unique_lock lock(mutex_);
    std::vector<RawBlock> evicted;
    idle_.evict(bytes, evicted);
    lock.unlock();
    std::ranges::for_each(evicted, system_free);
    malloc_trim(0);
  }

 private:
  /// Takes back what is left of evicted blocks, as far as the pool may hold it.
  void keep_or_free(std::vector<RawBlock> pages, size_t allowed) {
    if (pages.empty()) return;
    std::unique_lock lock(mutex_);
    for (; !pages.empty() && used_ + idle_.bytes() + kHugePage <= allowed; pages.pop_back())
      idle_.put(pages.back());
    lock.unlock();
    std::ranges::for_each(pages, system_free);
  }

  std::mutex mutex_;
  FreeLists idle_;
  size_t used_ = 0;
  size_t peak_ = 0;
  size_t untrimmed_ = 0;
  /// An idle process keeps at most an eighth of the machine's memory.
  size_t idle_limit_ = available_memory() / 8;
};

/// Never destroyed: exported results may release their buffers while the process exits.
SharedPool& shared_pool() {
  static auto* pool = new SharedPool;
  return *pool;
}

thread_local bool thread_cache_closed = false;

struct ThreadCache : FreeLists {
  ~ThreadCache() {
    thread_cache_closed = true;
    std::vector<RawBlock> all;
    evict(bytes(), all);
    for (const RawBlock block : all) shared_pool().release(block);
  }
};

FreeLists* thread_cache(size_t size) {
  if (size > kLargestThreadBlock || thread_cache_closed) return nullptr;
  thread_local ThreadCache cache;
  return &cache;
}

}  // namespace

size_t block_size_for(size_t bytes) {
  return kPooling ? size_class(bytes).size : (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
}

void* acquire_block(size_t size, size_t ceiling) {
  if (!kPooling) return system_allocate(size);
  const SizeClass wanted = size_class(size);
  FreeLists* cache = thread_cache(size);
  void* data = cache != nullptr ? cache->take(wanted) : nullptr;
  return data != nullptr ? data : shared_pool().acquire(wanted, ceiling);
}

void free_idle_blocks(size_t bytes) { shared_pool().free_idle(bytes); }

void release_block(RawBlock block) {
  if (!kPooling) return system_free(block);
  FreeLists* cache = thread_cache(block.size);
  if (cache != nullptr && cache->bytes() < kThreadCacheBytes) return cache->put(block);
  shared_pool().release(block);
}

}  // namespace thresher
