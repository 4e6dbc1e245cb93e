#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

namespace thresher {

/// Counts the bytes that buffers hold. Budgets nest: a query's is charged to its database's too.
/// Thread-safe.
class MemoryBudget {
 public:
  explicit MemoryBudget(std::shared_ptr<MemoryBudget> parent = nullptr) : parent_(std::move(parent)) {}

  void charge(size_t bytes);
  void release(size_t bytes);

  size_t used() const { return used_.load(std::memory_order_relaxed); }
  size_t peak() const { return peak_.load(std::memory_order_relaxed); }

  /// The budget that this thread's allocations are charged to, if any.
  static const std::shared_ptr<MemoryBudget>& current();

  /// Makes a budget the thread's current one for its lifetime.
  class Scope {
   public:
    explicit Scope(std::shared_ptr<MemoryBudget> budget);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    std::shared_ptr<MemoryBudget> previous_;
  };

 private:
  std::shared_ptr<MemoryBudget> parent_;
  std::atomic<size_t> used_{0};
  std::atomic<size_t> peak_{0};
};

}  // namespace thresher
