#pragma once

#include <functional>

#include "binder/coercion.h"
#include "plan/nodes.h"

namespace thresher {

/// A call of an aggregate, in a grouping or over a window, with its parts bound.
struct AggregateRequest {
  /// The function's name, which is `count_star` for count(*).
  std::string name;
  std::vector<Operand> arguments;
  bool distinct = false;
  /// The FILTER condition, or null if there is none.
  ExprPtr filter;
  std::vector<SortNode::Key> order_by;
};

/// An aggregate call for the plan, and the expression to compute on top of its result.
struct ResolvedAggregate {
  /// The caller still has to assign the call's output column.
  AggregateNode::Call call;
  /// Builds the value of the whole SQL call from the result of `call`.
  std::function<ExprPtr(ExprPtr)> finish = std::identity();
};

/// The key under which a histogram counts the values that none of its bins takes.
Value other_bin(const LogicalType& type);

bool is_aggregate(std::string_view name);
ResolvedAggregate resolve_aggregate(AggregateRequest request);

}  // namespace thresher
