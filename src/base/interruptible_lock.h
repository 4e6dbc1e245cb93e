#pragma once

#include <mutex>

#include "base/interrupt.h"

namespace thresher {

/// Checks for interrupts while it waits.
inline std::unique_lock<std::timed_mutex> lock_interruptibly(std::timed_mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock && !lock.try_lock_for(kCheckInterval)) check_interrupt();
  return lock;
}

}  // namespace thresher
