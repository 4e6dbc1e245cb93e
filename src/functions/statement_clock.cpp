#include "functions/statement_clock.h"

#include <utility>

namespace thresher {
namespace {

thread_local StatementClock current_clock;

}  // namespace

StatementClock StatementClock::current() { return current_clock; }

ClockScope::ClockScope(StatementClock clock) : outer_(std::exchange(current_clock, clock)) {}
ClockScope::~ClockScope() { current_clock = outer_; }

}  // namespace thresher
