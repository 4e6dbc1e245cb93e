#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace thresher {

enum class JoinExchange : uint8_t { Auto, Broadcast, Shuffle };

struct ClusterOptions {
  /// Settings `threads` and `memory_limit`, if they were set: the most that a task gets.
  std::optional<size_t> threads;
  std::optional<size_t> memory_limit;
  /// Setting `debug_task_rows`: fewer rows are done sooner than another task starts.
  size_t task_rows = 100'000;
  /// Setting `debug_task_bytes`: about the most that a task should take from the object store, or put there,
  /// for each of its CPUs.
  size_t task_bytes = 256'000'000;
  /// Setting `debug_join_exchange`: used wherever it is possible.
  JoinExchange join_exchange = JoinExchange::Auto;
};

}  // namespace thresher
