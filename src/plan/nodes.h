#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "kernels/compare.h"
#include "plan/join_search.h"
#include "plan/plan_node.h"

namespace thresher {

struct AggregateFunction;
class ScanPlan;
class Table;
class TableWriter;

/// A column and how to compute it.
struct Definition {
  PlanColumn column;
  ExprPtr expr;
};

/// One end of an edge along which a runtime filter travels: from a join's build side or a top-N, which
/// publishes it, to the scans below, which drop the rows that it rejects. Set by the optimizer.
struct FilterEdge {
  /// Numbers the filter within its plan, from 1.
  uint32_t id = 0;
  /// What the publisher takes its values from, or the scan's column that is tested.
  ExprPtr key;
};

/// Reads a table. No inputs.
struct ScanNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Scan;
  struct Column {
    PlanColumn column;
    /// Its index among the table's fields.
    size_t field = 0;
    /// An estimate of its distinct values, if the optimizer has sampled it.
    std::optional<double> distinct;
  };

  ScanNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  /// Null if it has no such column.
  const Column* find(ColumnId id) const;

  /// Null in a stage on a cluster's driver, which knows only the splits.
  std::shared_ptr<const Table> table;
  /// Set by the optimizer, once it knows the columns and the filters.
  std::shared_ptr<const ScanPlan> splits;
  std::vector<Column> columns;
  /// Terms that every row must pass; set by the optimizer.
  ExprList filters;
  std::vector<FilterEdge> applied_filters;
  /// If not 0, the filter of a top-N that takes the morsels in any order, so that the best can come first.
  uint32_t leading_filter = 0;
  /// Whether an operator above relies on one worker reading each morsel from its start to its end.
  bool keeps_morsels_whole = false;
};

/// Literal rows. No inputs. One row of no columns is a SELECT without FROM.
struct ValuesNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Values;

  ValuesNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return columns; }
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<PlanColumn> columns;
  /// Each has the columns' types. They may be correlated.
  std::vector<ExprList> rows;
};

/// Keeps the rows for which every term is true.
struct FilterNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Filter;

  FilterNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return inputs[0]->output(); }
  std::string title() const override { return "Filter"; }
  void visit_fields(FieldVisitor& visitor) override;

  ExprList terms;
};

/// Gives its input's columns and adds new ones, computed from the input's alone. Columns that nothing
/// above refers to are never carried, so no node needs to drop them.
struct ProjectNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Project;

  ProjectNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override { return "Project"; }
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<Definition> definitions;
};

/// Gives each input row once for every number of a range that is computed from it; none if a bound is NULL.
struct SeriesNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Series;

  SeriesNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override { return "Series"; }
  void visit_fields(FieldVisitor& visitor) override;

  PlanColumn column;
  /// Start, stop and step, which are BIGINTs as the column is.
  ExprList bounds;
  /// Whether the stop counts.
  bool inclusive = false;
};

/// Gives each input row once for every one of `rows`, which computes more columns from it: the keys of a
/// grouping set.
struct ExpandNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Expand;

  ExpandNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override { return "Expand"; }
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<PlanColumn> columns;
  std::vector<ExprList> rows;
};

/// A RIGHT JOIN is a Left one with its inputs swapped, and a cross join an Inner one without conditions.
enum class JoinKind : uint8_t {
  Inner,
  Left,
  Full,
  /// Left, but a second match of a left row raises: a scalar subquery.
  Single,
  /// The left rows that have a match.
  Semi,
  /// The left rows that have none.
  Anti,
  /// Every left row, and the column `mark`: EXISTS, IN, ANY and ALL.
  Mark,
};

enum class Side : uint8_t { Left, Right };

/// Joins inputs[0], the left, and inputs[1], the right. Except in a Full join, the right input may refer to
/// the left one's columns, as LATERAL and subqueries do; the optimizer removes that.
struct JoinNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Join;

  JoinNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  /// Whether the output has the right input's columns.
  bool gives_right() const { return join_kind < JoinKind::Semi; }
  /// Whether one build serves every round of a recursion.
  bool keeps_build() const { return steady_side == build_side; }
  /// Whether a build row without a match can be output.
  bool gives_unmatched_build() const {
    return join_kind == JoinKind::Full || (build_side == Side::Left && join_kind != JoinKind::Inner);
  }

  JoinKind join_kind = JoinKind::Inner;
  /// Two rows match when every term is true.
  ExprList conditions;
  /// The column that a Mark join adds: the OR of `test` over the matches, in three-valued logic. Without a
  /// test, whether there is a match. `x IN (SELECT y ...)` has the test x = y; ALL is NOT ANY of the negated
  /// test.
  PlanColumn mark;
  ExprPtr test;
  /// Set in an ASOF join (Inner or Left): an inequality with the left input's expression first. Of the right
  /// rows that pass it and the conditions, which are all equalities, only the nearest one matches.
  ExprPtr nearest;

  // The rest is set by the optimizer.

  /// The input that is held in memory.
  Side build_side = Side::Right;
  /// In the step of a recursion, the input that has the same rows in every round, if the other has not.
  std::optional<Side> steady_side;
  /// Finds the pairs that pass the conditions and the test.
  JoinSearch matches;
  /// If there is a test: finds the pairs that pass the conditions and for which the test is NULL.
  JoinSearch unknowns;
  std::vector<FilterEdge> published_filters;
  /// Whether the build needs nothing that another build makes, and runs ahead of those that do.
  bool builds_early = false;
  /// Whether the build side is a scan of a whole stored table, whose index stays with that table.
  bool keeps_index = false;
  /// Whether the one published filter tests the whole condition, and is applied to every probe row.
  bool is_filter_complete = false;
};

/// One row per distinct combination of the keys, or exactly one row without keys. Without aggregates it
/// is DISTINCT. Gives the keys, then the aggregates.
struct AggregateNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Aggregate;
  struct Call {
    PlanColumn column;
    std::shared_ptr<const AggregateFunction> function;
    /// Cast to the function's parameter types.
    ExprList arguments;
    bool distinct = false;
  };
  enum class Strategy : uint8_t {
    /// Some state keeps all of its rows, so aggregating parts of the input first would save nothing.
    Holistic,
    /// Each worker, or each task of a cluster, reduces its own rows first, and the states are then merged.
    TwoPhase,
    /// The two phases as nodes of their own, between which the states can travel.
    Partial,
    Final,
  };

  AggregateNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override { return "Aggregate"; }
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<Definition> keys;
  std::vector<Call> calls;
  /// Set by the optimizer.
  Strategy strategy = Strategy::TwoPhase;
  /// If the first key is a column by which the scan below is clustered, the range of that column in each
  /// morsel. They ascend, and share at most their ends. Set by the optimizer.
  std::vector<IntegerRange> morsel_ranges;
};

struct SortNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Sort;
  struct Key {
    ExprPtr expr;
    bool descending = false;
    bool nulls_first = false;
  };

  SortNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return inputs[0]->output(); }
  std::string title() const override { return limit ? "Top-N" : "Sort"; }
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<Key> keys;
  /// Only so many first rows are wanted; set by the optimizer.
  std::optional<uint64_t> limit;
  /// At most one: a top-N's bound on its first key.
  std::vector<FilterEdge> published_filters;
};

/// Skips `offset` rows and gives at most `limit`, in its input's order.
struct LimitNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Limit;

  LimitNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return inputs[0]->output(); }
  std::string title() const override { return "Limit"; }
  void visit_fields(FieldVisitor& visitor) override;

  uint64_t offset = 0;
  std::optional<uint64_t> limit;
  /// If any, the count starts again whenever these change from one row to the next; set by the optimizer.
  ExprList restart_keys;
};

/// UNION ALL: the rows of each input in turn.
struct UnionNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Union;

  UnionNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return columns; }
  std::string title() const override { return "Union all"; }
  void visit_fields(FieldVisitor& visitor) override;

  std::vector<PlanColumn> columns;
  /// For each input, how to compute the columns from it, in their types.
  std::vector<ExprList> branches;
};

/// Computes inputs[0] once, for the Reuse nodes in inputs[1] to read, and gives the rows of inputs[1].
/// For a CTE that is used more than once and is not correlated.
struct WithNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::With;

  WithNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return inputs[1]->output(); }
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  uint32_t subplan = 0;
  /// Whether each reader is the input of an aggregation, and the rows go to all of those as they come; set by
  /// the optimizer.
  bool is_streamed = false;
};

/// Gives the rows of inputs[0], and then those of inputs[1] again and again until there are none. The Reuse
/// nodes in inputs[1] read the rows of the round before.
struct RecursionNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Recursion;

  RecursionNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return columns; }
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  uint32_t subplan = 0;
  std::vector<PlanColumn> columns;
  /// What the Reuse nodes call the columns.
  std::vector<ColumnId> originals;
  /// For each input, how to compute the columns from it.
  std::vector<ExprList> branches;
  /// Whether a row that has come before is dropped.
  bool distinct = false;
  /// For USING KEY, the places of the key's columns. Then a row replaces the one with its key, `distinct`
  /// drops only a row that would change nothing, and the node gives the last row of each key.
  std::vector<size_t> key;
  /// If the step reads those rows too, the place of a flag that tells them from the rows of the last round.
  /// The inputs give false for it.
  std::optional<size_t> recurring_flag;
};

/// Reads the rows that a With or a Recursion node above it computed. No inputs.
struct ReuseNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Reuse;
  struct Column {
    PlanColumn column;
    /// The shared subplan's column that it copies.
    ColumnId original = 0;
  };

  ReuseNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override;
  void visit_fields(FieldVisitor& visitor) override;

  uint32_t subplan = 0;
  std::vector<Column> columns;
  /// Applied only on a cluster, where the shared rows are scanned as a table is.
  std::vector<FilterEdge> applied_filters;
};

/// The root of INSERT, UPDATE, DELETE, CREATE TABLE AS and COPY. It hands its input's rows to a writer, in
/// order, and produces none.
struct WriteNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Write;

  WriteNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override { return {}; }
  std::string title() const override { return action; }
  void visit_fields(FieldVisitor& visitor) override;

  /// Such as "Insert into t".
  std::string action;
  /// References to the input's columns, in the order in which the writer takes them.
  ExprList values;
  /// Set by whoever runs the plan, and not serialized.
  std::shared_ptr<TableWriter> writer;
};

/// Whether it is a projection that calls a host function.
bool defines_host_call(const PlanNode& node);

/// Turns the plan of a query into one that writes its result.
Plan make_write(Plan rows, std::string action);
/// The reverse: takes the `WriteNode` off the top of the plan, and returns it without its input.
std::unique_ptr<WriteNode> take_write(Plan& plan);

/// `input` itself when there are no terms.
PlanPtr make_filter(PlanPtr input, ExprList terms);
/// `input` itself when there are no definitions.
PlanPtr make_project(PlanPtr input, std::vector<Definition> definitions);
PlanPtr make_series(PlanPtr input, PlanColumn column, ExprList bounds, bool inclusive = false);
std::unique_ptr<JoinNode> make_join(JoinKind kind, PlanPtr left, PlanPtr right, ExprList conditions = {});
std::unique_ptr<AggregateNode> make_aggregate(PlanPtr input, std::vector<Definition> keys,
                                              std::vector<AggregateNode::Call> calls = {});
/// `input` itself when there are no keys.
PlanPtr make_sort(PlanPtr input, std::vector<SortNode::Key> keys);
/// `input` itself if that would give every row.
PlanPtr make_limit(PlanPtr input, std::optional<uint64_t> limit, uint64_t offset = 0);
/// Readies an aggregate for an outer join that adds the groups that it has no rows for. The definitions, put
/// above that join, restore the 0 that a count gives over no rows.
std::vector<Definition> guard_counts(AggregateNode& aggregate, IdSource& ids);
PlanPtr make_with(uint32_t subplan, PlanPtr shared, PlanPtr body);
/// Reads `originals`, columns of the shared subplan, under new ids.
std::unique_ptr<ReuseNode> make_reuse(uint32_t subplan, const std::vector<PlanColumn>& originals,
                                      IdSource& ids);
void visit_sort_keys(FieldVisitor& visitor, std::vector<SortNode::Key>& keys);

/// Without inputs, and with nothing in its fields.
PlanPtr make_blank_node(NodeKind kind);

}  // namespace thresher
