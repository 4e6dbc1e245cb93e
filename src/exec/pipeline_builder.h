#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "exec/materialize.h"
#include "exec/pipeline.h"
#include "exec/profile.h"
#include "expr/evaluator.h"
#include "plan/nodes.h"
#include "scan/runtime_filter.h"

namespace thresher {

class FanOut;
class JoinBuild;
struct WindowNode;

/// A pipeline that has no sink yet, and what its batches hold.
struct Stream {
  std::vector<Phase> phases;
  /// A column that the plan has no name for has the id 0.
  Layout layout;
  std::vector<LogicalType> types;
  /// Whether its last operator may leave few rows in a batch.
  bool may_be_sparse = false;
  /// The most rows that it gives, if a single worker runs it.
  std::optional<uint64_t> serial_rows;

  void set_columns(const std::vector<PlanColumn>& columns);
  /// References to those of its columns that are in `wanted`.
  ExprList references(const ColumnSet& wanted) const;
};

/// The index of an expression in a list, to which it is added if it is not there.
size_t place_in(ExprList& list, const ExprPtr& expr);

/// Turns an optimized plan into pipelines. It makes no choices that the plan has not made.
class PipelineBuilder {
 public:
  explicit PipelineBuilder(QueryContext& context) : context_(context) {}

  /// The pipeline that puts the plan's result into `sink`.
  std::shared_ptr<Pipeline> build(const Plan& plan, std::shared_ptr<Sink> sink);
  /// Filled only when the query is profiled.
  ProfilesByNode take_profiles() { return std::move(profiles_); }

  // For the translations of nodes. What they add belongs to the node that is being translated.

  QueryContext& context() const { return context_; }
  const ExecutionOptions& options() const { return context_.options(); }
  /// The stream has at least those of the `wanted` columns that the node produces.
  Stream translate(const PlanNode& node, ColumnSet wanted);
  /// The filter that the plan's edges with this id share. Null if runtime filters are switched off.
  std::shared_ptr<RuntimeFilter> runtime_filter(uint32_t id);
  /// Where a recursion keeps the join's build for its later rounds. Null if it is not kept.
  std::shared_ptr<const JoinBuild>* kept_build(const JoinNode& join) const {
    return kept_builds_ != nullptr && join.keeps_build() ? &(*kept_builds_)[&join] : nullptr;
  }
  void append(Stream& stream, const std::shared_ptr<Transform>& transform,
              std::shared_ptr<Pipeline> prerequisite = nullptr);
  void append_streaming_sink(Stream& stream, std::shared_ptr<StreamingSink> sink,
                             std::shared_ptr<Pipeline> prerequisite = nullptr);
  /// Makes the stream's columns exactly these.
  void project(Stream& stream, const ExprList& expressions);
  /// Readies the stream for an operator whose cost is worth full batches and all workers.
  void consolidate(Stream& stream);
  std::shared_ptr<Pipeline> end(Stream stream, std::shared_ptr<Sink> sink);
  /// Ends the stream that `translate_input` makes. The early builds within it belong to that pipeline.
  std::shared_ptr<Pipeline> end_apart(const std::function<Stream()>& translate_input,
                                      std::shared_ptr<Sink> sink);
  /// Has a pipeline that `end_apart` made run at the start of the one around it.
  void run_early(std::shared_ptr<Pipeline> pipeline) { early_.push_back(std::move(pipeline)); }

 private:
  class Recursion;
  using KeptBuilds = std::map<const JoinNode*, std::shared_ptr<const JoinBuild>>;
  struct SharedRows {
    std::shared_ptr<Pipeline> pipeline;
    std::shared_ptr<Materializer> rows;
    Layout layout;
    /// Set in place of `rows` if the subplan is streamed.
    std::shared_ptr<FanOut> fan_out;
  };

  Stream start(std::shared_ptr<Source> source, const std::vector<PlanColumn>& columns,
               std::shared_ptr<Pipeline> producer = nullptr);
  Stream start(std::shared_ptr<Rounds> rounds, const std::vector<PlanColumn>& columns,
               std::shared_ptr<Pipeline> producer = nullptr);
  void pass_through_queue(Stream& stream);
  void own(Operator& op);
  /// Counts the rows that the node's source will read toward the query's work.
  double expect_rows();

  Stream translate_by_kind(const PlanNode& node, ColumnSet wanted);
  Stream translate_scan(const ScanNode& scan, const ColumnSet& wanted);
  Stream translate_filter(const FilterNode& filter, ColumnSet wanted);
  Stream translate_project(const ProjectNode& node, ColumnSet wanted);
  Stream translate_series(const SeriesNode& series, const ColumnSet& wanted);
  Stream translate_aggregate(const AggregateNode& aggregate);
  /// A consolidated stream of exactly these expressions of the node's rows.
  Stream translate_columns(const PlanNode& node, const ExprList& columns);
  /// The pipeline that puts these expressions of the node's rows into the sink.
  std::shared_ptr<Pipeline> feed(const PlanNode& node, ExprList columns, std::shared_ptr<Sink> sink);
  Stream translate_sort(const SortNode& sort, const ColumnSet& wanted);
  Stream translate_limit(const LimitNode& limit, ColumnSet wanted);
  Stream translate_union(const UnionNode& node, const ColumnSet& wanted);
  Stream translate_with(const WithNode& with, ColumnSet wanted);
  Stream translate_reuse(const ReuseNode& reuse);
  Stream translate_write(const WriteNode& write);
  Stream translate_expand(const ExpandNode& expand, const ColumnSet& wanted);
  // In host_calls.cpp, window/translate_window.cpp and recursion.cpp.
  Stream translate_host_call(const ProjectNode& node, const ColumnSet& wanted);
  Stream translate_window(const WindowNode& window, const ColumnSet& wanted);
  Stream translate_recursion(const RecursionNode& recursion);

  QueryContext& context_;
  const PlanNode* current_ = nullptr;
  /// The input of the latest aggregation to which the order of rows means nothing.
  const PlanNode* order_free_input_ = nullptr;
  ProfilesByNode profiles_;
  /// What remote scans have started to download ahead of their turn.
  size_t early_bytes_ = 0;
  std::map<uint32_t, SharedRows> shared_;
  std::vector<std::shared_ptr<Pipeline>> early_;
  KeptBuilds* kept_builds_ = nullptr;
  /// For a recursion right below a limit, how many rows that takes.
  std::map<const PlanNode*, uint64_t> wanted_rows_;
  std::map<uint32_t, std::shared_ptr<RuntimeFilter>> runtime_filters_;
};

/// In join/translate_join.cpp.
Stream translate_join(PipelineBuilder& builder, const JoinNode& join, const ColumnSet& wanted);

}  // namespace thresher
