#include "api/profiler.h"

#include <utility>

#include "exec/running_query.h"

namespace thresher {

namespace {

thread_local Profiler* current_profiler = nullptr;

}  // namespace

Profiler::Profiler() : outer_(std::exchange(current_profiler, this)) {}

Profiler::~Profiler() { current_profiler = outer_; }

Profiler* Profiler::current() { return current_profiler; }

std::optional<QueryProfile> Profiler::profile() const {
  return last_ ? std::optional(last_->profile()) : std::nullopt;
}

}  // namespace thresher
