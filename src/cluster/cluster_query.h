#pragma once

#include <atomic>

#include "cluster/cluster.h"
#include "cluster/options.h"
#include "cluster/task.h"
#include "plan/serialize.h"

namespace thresher {

class MemoryBudget;
class SharedTables;

/// A cluster, and what one database keeps there.
struct ClusterLink {
  explicit ClusterLink(std::shared_ptr<Cluster> joined);
  /// Frees the copies of tables that are gone.
  void prune() const;

  std::shared_ptr<Cluster> cluster;
  std::shared_ptr<SharedTables> tables;
};

struct WrittenRows {
  uint64_t count = 0;
  /// Those of the attempts of tasks that counted, if the target is a folder.
  std::vector<FileWriter::SharedFile> files;
};

/// A query that runs on a cluster. The thread that reads it drives it, so nothing runs before the first read.
/// If data is lost that the cluster cannot make again, it starts anew, unless it has given rows.
class ClusterQuery final : public RunningQuery {
 public:
  /// `settings` lacks the threads and the memory limit. The driver's own work is charged to `budget`.
  ClusterQuery(ClusterLink link, const Plan& plan, const ClusterOptions& options, TaskSettings settings,
               std::shared_ptr<Stores> stores, std::shared_ptr<MemoryBudget> budget);
  ~ClusterQuery() override;

  /// Whether the plan reads a table or calls the host. One that does neither is done sooner on the driver.
  static bool is_worthwhile(const Plan& plan);

  std::optional<ResultPart> next(const InterruptCheck& check) override;
  size_t stream_bytes() const override { return options_.task_bytes; }
  void interrupt() override { is_interrupted_ = true; }
  QueryProfile profile() const override;

  /// Runs every task before any row is read. The rows wait in the object store.
  void run_to_end(const InterruptCheck& check);
  /// For a plan whose root is a `WriteNode`: has the tasks write files.
  WrittenRows write(const WriteOptions& options, const InterruptCheck& check);
  /// In place of running: the stages that the estimates lead to.
  std::string explain();

 private:
  struct Attempt;

  std::optional<double> progress() const override;
  /// Calls `action`, and after a loss again with no attempt under way.
  template <typename Action>
  auto with_retries(const InterruptCheck& check, const Action& action);
  void begin_attempt(bool is_dry);
  void plan_result(bool is_dry);

  const ClusterLink link_;
  const SerializedPlan plan_;
  const ClusterOptions options_;
  const TaskSettings settings_;
  const std::shared_ptr<Stores> stores_;
  const std::shared_ptr<MemoryBudget> budget_;
  std::atomic<bool> is_interrupted_{false};
  /// The check that the call under way was given.
  const InterruptCheck* check_ = nullptr;
  size_t restarts_ = 0;
  bool has_given_rows_ = false;
  std::unique_ptr<Attempt> attempt_;
};

}  // namespace thresher
