#pragma once

#include <cstdint>

#include "types/time_zone.h"

namespace thresher {

/// What a function or a cast depends on besides its arguments. It reads the current one when it is bound, and
/// never while it runs.
struct StatementClock {
  TimeZone zone;
  /// When the statement started, as a TIMESTAMPTZ.
  int64_t now = 0;

  /// Of this thread's innermost `ClockScope`; without one, the epoch in UTC.
  static StatementClock current();
};

/// Makes a clock the thread's current one for as long as it lives.
class ClockScope {
 public:
  explicit ClockScope(StatementClock clock);
  ~ClockScope();
  ClockScope(const ClockScope&) = delete;
  ClockScope& operator=(const ClockScope&) = delete;

 private:
  StatementClock outer_;
};

}  // namespace thresher
