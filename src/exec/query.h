#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "exec/options.h"
#include "exec/profile.h"
#include "io/arrow/array_packer.h"
#include "plan/plan_node.h"

namespace thresher {

class MemoryBudget;
class Scheduler;

/// A running query. Workers run ahead of the reader by a bounded number of batches. One thread reads at a
/// time; any may call `interrupt`.
class Query {
 public:
  /// Starts an optimized plan on all of the scheduler's threads. Its memory is charged to `budget`.
  Query(Plan plan, const ExecutionOptions& options, std::shared_ptr<Scheduler> scheduler,
        std::shared_ptr<MemoryBudget> budget);
  /// Stops the query and waits for its workers to leave it, though not for one that is deep in a long step.
  ~Query();
  Query(const Query&) = delete;
  Query& operator=(const Query&) = delete;

  /// Waits until `next` would return at once, or for `timeout`. Returns whether it would.
  bool wait(std::chrono::milliseconds timeout);
  /// The next rows, in order: the plan's result columns, flat, without a selection, never empty. Nothing
  /// at the end. Raises the query's error, on every later call too.
  std::optional<ResultPart> next();
  /// Lets `next` give Arrow arrays too, which the workers make. For a reader that will keep them all.
  void pack_arrays(std::vector<Field> fields);
  /// About the most that a reader should keep of the rows.
  size_t stream_bytes() const;

  /// Makes the query end with an Interrupted error.
  void interrupt();

  /// The estimated share of its work that is done, from 0 to about 1, unless the settings hide it.
  std::optional<double> progress() const;
  /// Of a query that is profiled. Call after `next` has reached the end.
  QueryProfile profile() const;

 private:
  struct State;
  std::shared_ptr<Scheduler> scheduler_;
  std::unique_ptr<State> state_;
};

}  // namespace thresher
