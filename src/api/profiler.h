#pragma once

#include <memory>
#include <optional>

#include "exec/profile.h"

namespace thresher {

class RunningQuery;

/// While it lives, the queries that this thread starts are profiled.
class Profiler {
 public:
  Profiler();
  ~Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;

  /// Null if the thread has none.
  static Profiler* current();

  void watch(std::shared_ptr<RunningQuery> query) { last_ = std::move(query); }
  /// Of the last query, if there was one. Call after its rows have been read to their end.
  std::optional<QueryProfile> profile() const;

 private:
  Profiler* outer_;
  std::shared_ptr<RunningQuery> last_;
};

}  // namespace thresher
