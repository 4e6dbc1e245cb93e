#pragma once

#include <cstdint>

namespace thresher {

/// Ways in which the outside world can fail a query.
enum class Fault : uint8_t { Allocation, SpillWrite, SpillRead };

/// For tests. While it lives, one operation of a kind fails in this process, after `successes` others.
class InjectedFault {
 public:
  InjectedFault(Fault kind, int64_t successes);
  ~InjectedFault();
  InjectedFault(const InjectedFault&) = delete;
  InjectedFault& operator=(const InjectedFault&) = delete;

  bool has_struck() const;

 private:
  Fault kind_;
};

/// Whether the operation that is about to be tried must fail.
bool is_injected(Fault kind);

}  // namespace thresher
