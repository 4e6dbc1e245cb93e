#include "base/memory_budget.h"

#include <utility>

namespace thresher {
namespace {

thread_local std::shared_ptr<MemoryBudget> current_budget;

}  // namespace

void MemoryBudget::charge(size_t bytes) {
  const size_t now = used_.fetch_add(bytes, std::memory_order_relaxed) + bytes;
  size_t peak = peak_.load(std::memory_order_relaxed);
  while (now > peak && !peak_.compare_exchange_weak(peak, now, std::memory_order_relaxed)) {
  }
  if (parent_) parent_->charge(bytes);
}

void MemoryBudget::release(size_t bytes) {
  used_.fetch_sub(bytes, std::memory_order_relaxed);
  if (parent_) parent_->release(bytes);
}

const std::shared_ptr<MemoryBudget>& MemoryBudget::current() { return current_budget; }

MemoryBudget::Scope::Scope(std::shared_ptr<MemoryBudget> budget)
    : previous_(std::exchange(current_budget, std::move(budget))) {}

MemoryBudget::Scope::~Scope() { current_budget = std::move(previous_); }

}  // namespace thresher
