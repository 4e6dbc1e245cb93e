#include "cluster/cluster_query.h"

#include "base/error.h"
#include "base/memory_budget.h"
#include "cluster/chunk.h"
#include "cluster/cluster_write.h"
#include "cluster/stage.h"
#include "cluster/stage_planner.h"

namespace thresher {

ClusterLink::ClusterLink(std::shared_ptr<Cluster> joined)
    : cluster(std::move(joined)), tables(std::make_shared<SharedTables>()) {}

void ClusterLink::prune() const { tables->prune(); }

struct ClusterQuery::Attempt {
  Coordinator coordinator;
  Plan plan;
  /// The last, until all of its rows have been fetched.
  std::unique_ptr<Stage> stage;
  std::vector<Field> fields;
  size_t next_task = 0;
  /// What is left of the last task's rows.
  Block unread;
};

ClusterQuery::ClusterQuery(ClusterLink link, const Plan& plan, const ClusterOptions& options,
                           TaskSettings settings, std::shared_ptr<Stores> stores,
                           std::shared_ptr<MemoryBudget> budget)
    : link_(std::move(link)),
      plan_(serialize_plan(plan)),
      options_(options),
      settings_(std::move(settings)),
      stores_(std::move(stores)),
      budget_(std::move(budget)) {}

ClusterQuery::~ClusterQuery() = default;

bool ClusterQuery::is_worthwhile(const Plan& plan) {
  bool has_work = false;
  for_each_node(*plan.root, [&](const PlanNode& node) {
    has_work = has_work || node.kind == NodeKind::Scan || calls_host(node);
  });
  return has_work;
}

template <typename Action>
auto ClusterQuery::with_retries(const InterruptCheck& check, const Action& action) {
  const MemoryBudget::Scope scope(budget_);
  check_ = &check;
  while (true) {
    try {
      return action();
    } catch (const ClusterFault& fault) {
      attempt_ = nullptr;
      if (has_given_rows_)
        fail(ErrorKind::Cluster,
             "The cluster lost rows that cannot be made again, after part of the result was read: {}",
             fault.what());
      if (++restarts_ > kMostRetries)
        fail(ErrorKind::Cluster, "The cluster lost the query's data {} times: {}", restarts_, fault.what());
    } catch (...) {
      attempt_ = nullptr;
      throw;
    }
  }
}

void ClusterQuery::begin_attempt(bool is_dry) {
  const auto poll = [this] {
    if (is_interrupted_) fail(ErrorKind::Interrupted, "the query was interrupted");
    if (check_ != nullptr) check_in(*check_);
  };
  attempt_ = std::make_unique<Attempt>(
      Attempt{{link_.cluster, options_, settings_, *stores_, poll, is_dry}, deserialize_plan(plan_)});
}

void ClusterQuery::plan_result(bool is_dry) {
  begin_attempt(is_dry);
  Attempt& attempt = *attempt_;
  // Only EXPLAIN brings a write here.
  PlanPtr write = attempt.plan.root->kind == NodeKind::Write ? take_write(attempt.plan) : nullptr;
  attempt.fields = attempt.plan.fields();
  Fragment last = StagePlanner(attempt.coordinator, *link_.tables).run(attempt.plan);
  if (write)
    return ClusterWrite::outline(attempt.coordinator, std::move(last), attempt.plan.result, std::move(write));
  attempt.stage = std::make_unique<Stage>(attempt.coordinator, std::move(last), attempt.plan.result);
  attempt.stage->assign(attempt.stage->divide(), "the result");
  if (restarts_ > 0)
    attempt.coordinator.log.note(attempt.stage->number(),
                                 fmt::format("restarts of the query after a loss: {}", restarts_));
}

std::optional<ResultPart> ClusterQuery::next(const InterruptCheck& check) {
  return with_retries(check, [&]() -> std::optional<ResultPart> {
    if (!attempt_) plan_result(false);
    Attempt& attempt = *attempt_;
    attempt.coordinator.poll();
    while (attempt.unread.bytes.empty()) {
      if (attempt.stage && attempt.next_task == attempt.stage->tasks().size()) attempt.stage = nullptr;
      if (!attempt.stage) return std::nullopt;
      // No more tasks run ahead of the reader than keep the cluster busy.
      attempt.stage->start_before(attempt.next_task + attempt.stage->slots() + 1);
      attempt.unread = attempt.stage->take_rows(attempt.next_task++);
    }
    const Chunk chunk(attempt.unread.bytes);
    attempt.unread.bytes.remove_prefix(chunk.size());
    has_given_rows_ = true;
    return chunk.read_all(attempt.fields, Buffer::keeping(attempt.unread.owner));
  });
}

void ClusterQuery::run_to_end(const InterruptCheck& check) {
  with_retries(check, [&] {
    plan_result(false);
    Stage& stage = *attempt_->stage;
    for (size_t task = 0; task < stage.tasks().size(); ++task) {
      stage.start_ahead_of(task);
      stage.await(task);
    }
  });
}

WrittenRows ClusterQuery::write(const WriteOptions& options, const InterruptCheck& check) {
  return with_retries(check, [&] {
    begin_attempt(false);
    ClusterWrite files(attempt_->coordinator, options);
    PlanPtr write = take_write(attempt_->plan);
    Fragment rows = StagePlanner(attempt_->coordinator, *link_.tables).run(attempt_->plan);
    return files.run(std::move(rows), attempt_->plan.result, std::move(write));
  });
}

std::string ClusterQuery::explain() {
  plan_result(true);
  return tree_text(profile()) +
         "Tasks, partitions and exchanges are by estimates here. A run chooses them by measured sizes.\n";
}

QueryProfile ClusterQuery::profile() const { return attempt_->coordinator.log.profile(); }

std::optional<double> ClusterQuery::progress() const {
  return settings_.execution.shows_progress ? std::optional(attempt_->coordinator.progress()) : std::nullopt;
}

}  // namespace thresher
