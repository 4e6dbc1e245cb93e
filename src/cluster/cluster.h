#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "plan/host_function.h"

namespace thresher {

/// Bytes, and what keeps them alive if their user must.
struct Block {
  std::string_view bytes;
  std::shared_ptr<const void> owner;

  static Block of(std::string bytes) {
    const auto owned = std::make_shared<const std::string>(std::move(bytes));
    return {*owned, owned};
  }
};

/// A block in a cluster's object store, where it stays while anyone refers to it. Only the cluster looks
/// inside.
using ObjectPtr = std::shared_ptr<const void>;

/// What a node has, or a task needs.
struct Resources {
  double cpus = 0;
  double gpus = 0;
  size_t memory = 0;
};

/// A call of `run_task` on some node.
struct TaskOrder {
  std::string spec;
  std::vector<ObjectPtr> inputs;
  std::vector<HostFunctionPtr> functions;
  /// Of the blocks that it returns.
  size_t output_count = 0;
  Resources resources;
  /// Whether another run gives the same rows. Only then may the cluster run it again unasked.
  bool is_repeatable = true;
};

/// The cluster failed, not the query.
struct ClusterFault : std::runtime_error {
  ClusterFault(const std::string& message, bool data_is_lost)
      : std::runtime_error(message), has_lost_data(data_is_lost) {}

  /// Whether an object is gone for good. If not, the process that ran a task died.
  bool has_lost_data;
};

/// Schedules tasks, and moves their inputs to them. Thread-safe. Its methods, and letting go of its objects,
/// may run the host program's code, so no lock is held meanwhile.
class Cluster {
 public:
  virtual ~Cluster() = default;

  /// Those that are alive.
  virtual std::vector<Resources> nodes() = 0;
  virtual ObjectPtr put(Block block) = 0;
  /// Returns the task's outputs to be.
  virtual std::vector<ObjectPtr> submit(const TaskOrder& order) = 0;
  /// Nothing after `timeout`. Raises what the object's task raised, or a `ClusterFault`.
  virtual std::optional<Block> get(const ObjectPtr& object, std::chrono::milliseconds timeout) = 0;
  /// Makes the task of an output end soon. Never raises.
  virtual void cancel(const ObjectPtr& output) = 0;
};

/// For tests: so many nodes within this process, which run a task when it is submitted.
std::shared_ptr<Cluster> make_local_cluster(size_t nodes);

}  // namespace thresher
