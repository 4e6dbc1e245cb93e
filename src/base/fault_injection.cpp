#include "base/fault_injection.h"

#include <array>
#include <atomic>
#include <cstddef>

namespace thresher {

namespace {

/// The operations up to and including the one that fails.
std::atomic<int64_t>& countdown(Fault kind) {
  static std::array<std::atomic<int64_t>, 3> countdowns{};
  return countdowns[static_cast<size_t>(kind)];
}

}  // namespace

InjectedFault::InjectedFault(Fault kind, int64_t successes) : kind_(kind) { countdown(kind) = successes + 1; }
InjectedFault::~InjectedFault() { countdown(kind_) = 0; }
bool InjectedFault::has_struck() const { return countdown(kind_) <= 0; }

bool is_injected(Fault kind) {
  return countdown(kind).load(std::memory_order_relaxed) > 0 && --countdown(kind) == 0;
}

}  // namespace thresher
