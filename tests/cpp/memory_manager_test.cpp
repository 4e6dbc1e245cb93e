#include "base/memory_manager.h"

#include <gtest/gtest.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "base/error.h"

namespace thresher {
namespace {

/// A cache of equal entries. As in a real one, an entry is freed some time after it has left the list.
class CountingCache : public Droppable {
 public:
  static constexpr size_t kEntryBytes = 1000;

  explicit CountingCache(MemoryBudget& budget) : budget_(budget) {}

  void add() {
    budget_.charge(kEntryBytes);
    const std::lock_guard lock(mutex_);
    ++entries_;
  }

  bool drop_some() override {
    std::unique_lock lock(mutex_);
    if (entries_ == 0) return false;
    --entries_;
    lock.unlock();
    std::this_thread::yield();
    budget_.release(kEntryBytes);
    return true;
  }

 private:
  MemoryBudget& budget_;
  std::mutex mutex_;
  size_t entries_ = 0;
};

TEST(MemoryManager, ThreadsThatFillACacheNeverRunOutOfMemory) {
  constexpr size_t kThreads = 4;
  MemoryBudget budget;
  budget.manager().set_limit(kThreads * CountingCache::kEntryBytes);
  const auto cache = std::make_shared<CountingCache>(budget);
  budget.manager().add_droppable(cache);
  std::atomic<size_t> failures = 0;
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int i = 0; i < 5000; ++i) {
        try {
          cache->add();
        } catch (const Error&) {
          ++failures;
        }
      }
    });
  }
  threads.clear();
  EXPECT_EQ(failures, 0);
  EXPECT_LE(budget.used(), budget.manager().limit());
}

}  // namespace
}  // namespace thresher
