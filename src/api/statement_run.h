#pragma once

#include "api/cursor.h"
#include "api/database.h"
#include "api/host_capture.h"
#include "api/interrupter.h"
#include "api/statement.h"
#include "base/memory_budget.h"
#include "binder/sequence_uses.h"
#include "catalog/catalog_view.h"
#include "formats/files/open_files.h"
#include "functions/shortcuts.h"
#include "functions/statement_clock.h"

namespace thresher {

/// A session as one statement sees it. What another thread changes meanwhile does not affect the statement.
struct SessionState {
  Database& database;
  Interrupter& interrupter;
  RejectedRecords& rejected_records;
  std::atomic<uint64_t>& random_seed;
  Settings settings;
  /// Those that are attached, and the temporary one.
  CatalogsByName catalogs;
  std::vector<SchemaName> search_path;
  /// Null outside BEGIN.
  std::shared_ptr<Transaction> transaction;
  std::shared_ptr<const Parameters> variables;
};

struct OptimizedPlan {
  Plan plan;
  std::vector<PassTime> pass_times;
  /// Whether its operators are to be timed.
  bool is_profiled = false;
};

/// One statement on its way through the layers: what it is bound against, and the means to run its plans.
/// While it lives, its thread is interruptible and charges the database's memory budget.
class StatementRun {
 public:
  /// Raises unless the statement has values for exactly its parameters. `host` may be null.
  StatementRun(SessionState session, const Statement& statement, HostNames* host);

  /// Calls `action` in a transaction of its own, and commits that. It undoes the action and calls it again if
  /// a guess at a file's types was wrong, or if another commit conflicts with it. Adds an excerpt of the
  /// statement's text to errors.
  template <typename Action>
  auto attempt(const Action& action) {
    std::optional<decltype(action())> result;
    repeat_until_committed([&] { result.emplace(action()); });
    return std::move(result).value();
  }

  const Settings& settings() const { return session_.settings; }
  const InterruptCheck& host_check() const { return session_.interrupter.host_check(); }
  bool is_in_transaction() const { return session_.transaction != nullptr; }
  const HostCapture& host() const { return host_; }
  OpenFiles& files() { return files_; }
  void parallel_for(size_t count, const LoopBody& body);

  // The rest is for the action.

  const BindContext& context() const { return *context_; }
  const CatalogView& catalog() const { return context_->catalog; }

  /// Keeps all later plans of the statement off the cluster.
  void stay_on_driver() { files_.access().is_distributed = false; }
  /// Waits for the catalog's other writers and takes a new snapshot of it, unless the statement has written
  /// to a catalog already. Entries that were found before are out of date afterwards.
  void take_write_turn(const CatalogPtr& catalog) const;

  /// Whether the statement is an EXPLAIN that asks for JSON.
  bool explains_as_json() const;

  OptimizedPlan optimize(Plan plan);
  /// Whether the statement's files were opened for a cluster, and the plan is worth sending there.
  bool is_for_cluster(const Plan& plan);
  /// Starts the plan on the cluster or here, as `is_for_cluster` says.
  std::shared_ptr<RunningQuery> launch(OptimizedPlan plan);
  std::shared_ptr<RunningQuery> launch_here(OptimizedPlan plan);
  std::shared_ptr<ClusterQuery> launch_on_cluster(const OptimizedPlan& plan);
  /// Optimizes and launches a query.
  Cursor start(Plan plan);

 private:
  void repeat_until_committed(const std::function<void()>& action);
  /// The binder opens one file after another, so their stores are asked about all of them first.
  /// A query, which can be taken back, does not wait to hear that the files it has read before are unchanged.
  void look_ahead(const CatalogView& catalog);
  /// Raises `StaleVersion` in place of any other outcome, if one of those has changed.
  void run_confirmed(const std::function<void()>& action);
  Value setting_value(const std::string& name) const;
  ExecutionOptions options_for(const OptimizedPlan& plan) const;
  void watch(const std::shared_ptr<RunningQuery>& query);

  const SessionState session_;
  const Statement& statement_;
  const InterruptScope interruptible_;
  const MemoryBudget::Scope budget_scope_;
  /// In microseconds since 1970.
  const int64_t start_time_;
  const ClockScope clock_;
  const ShortcutScope shortcuts_{settings().execution.function_shortcuts};
  const std::optional<ClusterLink> cluster_;
  const std::shared_ptr<const HostFunctions> functions_;
  HostCapture host_;
  const std::shared_ptr<Stores> stores_;
  OpenFiles files_;
  const BindContext* context_ = nullptr;
};

}  // namespace thresher
