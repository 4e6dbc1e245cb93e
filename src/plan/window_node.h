#pragma once

#include "functions/window_function.h"
#include "plan/nodes.h"
#include "syntax/frame.h"

namespace thresher {

/// Gives its input's rows, and for each call a column that is computed from the rows of their partition.
struct WindowNode final : PlanNode {
  static constexpr NodeKind kKind = NodeKind::Window;

  struct Bound {
    FrameBound kind;
    /// If it is Preceding or Following: a BIGINT distance, or under RANGE the value of `range_key` there.
    ExprPtr value;
  };
  struct Frame {
    FrameUnit unit = FrameUnit::Rows;
    Bound start{FrameBound::UnboundedPreceding};
    Bound end{FrameBound::UnboundedFollowing};
    FrameExclusion exclusion = FrameExclusion::NoOthers;
    /// If RANGE has a distance: the one sort key, in the type of the bounds.
    ExprPtr range_key;

    bool is_whole_partition() const {
      return start.kind == FrameBound::UnboundedPreceding && end.kind == FrameBound::UnboundedFollowing &&
             exclusion == FrameExclusion::NoOthers;
    }
  };
  struct Call {
    PlanColumn column;
    WindowFunction function = WindowFunction::Aggregate;
    /// Only for an Aggregate.
    std::shared_ptr<const AggregateFunction> aggregate;
    /// None is left to a default, and counts are BIGINTs.
    ExprList arguments;
    bool distinct = false;
    bool ignores_nulls = false;
    Frame frame;
  };

  WindowNode() : PlanNode(kKind) {}
  std::vector<PlanColumn> output() const override;
  std::string title() const override { return "Window"; }
  void visit_fields(FieldVisitor& visitor) override;

  ExprList partition_by;
  std::vector<SortNode::Key> order_by;
  std::vector<Call> calls;
  /// Rows that have at least so many rows before them, peers aside, may be left out; set by the optimizer.
  std::optional<uint64_t> limit;
  /// Whether the rows come in the order of the first partition key, which has no NULLs; set by the optimizer.
  bool is_clustered = false;
};

}  // namespace thresher
