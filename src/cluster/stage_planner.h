#pragma once

#include "cluster/shared_tables.h"

namespace thresher {

/// Cuts an optimized plan into stages, from its leaves up. It runs each stage as soon as it has cut it off,
/// so that what it decides next rests on measured sizes.
class StagePlanner {
 public:
  StagePlanner(Coordinator& coordinator, SharedTables& tables) : coordinator_(coordinator), tables_(tables) {}

  /// Runs all stages but the last, and returns that one's fragment.
  Fragment run(Plan& plan);

 private:
  class JoinPlanner;

  /// What the nodes above ask of a subtree.
  struct Wants {
    ColumnSet columns;
    /// Rows that fail these will be discarded above.
    std::vector<KeyTest> key_tests;

    /// Adds the tests of `column` above as tests of the column that `source` is, if it is one.
    void hand_down(const Wants& above, ColumnId column, const ExprPtr& source);
  };

  Fragment plan(PlanPtr node, const Wants& wants);
  /// Takes the input out of a node, and plans it for what the node and those above read.
  Fragment plan_input(PlanNode& node, size_t input, Wants& wants);
  Fragment plan_scan(PlanPtr node, const std::vector<KeyTest>& key_tests);
  Fragment plan_in_one_task(PlanPtr node);
  Fragment plan_row_by_row(PlanPtr node, const Wants& wants);
  Fragment plan_union(PlanPtr node, const Wants& wants);
  Fragment plan_with(PlanPtr node, const Wants& wants);
  Fragment plan_aggregate(PlanPtr node, const Wants& wants);
  // In plan_ordered.cpp.
  Fragment plan_sort(PlanPtr node, const Wants& wants);
  Fragment plan_limit(PlanPtr node, const Wants& wants);
  Fragment plan_window(PlanPtr node, const Wants& wants);
  // In plan_join.cpp.
  Fragment plan_join(PlanPtr node, const Wants& wants);

  bool fits_one_task(const PlanNode& node) const;
  bool is_small(double rows) const { return rows <= static_cast<double>(coordinator_.options().task_rows); }
  /// Whether one task runs the fragment, which it leaves to one if more would gain nothing.
  bool settle_in_one_task(Fragment& fragment) const;
  /// The same rows in one task.
  Fragment unite(Fragment fragment, const ColumnSet& wanted, std::optional<uint64_t> limit = std::nullopt);
  /// The same rows, with those that have the same keys in one unit. The keys become columns.
  Fragment colocate(Fragment fragment, const ColumnSet& wanted, ExprList& keys);

  Coordinator& coordinator_;
  SharedTables& tables_;
  /// The rows of each With node that has been planned.
  std::map<uint32_t, DatasetPtr> subplans_;
  /// For a column of a table, or a copy of one, the rows of that table.
  std::map<ColumnId, double> table_rows_;
};

}  // namespace thresher
