#pragma once

#include <functional>

#include "binder/coercion.h"
#include "plan/nodes.h"

namespace thresher {

/// A call of an aggregate, in a grouping or over a window, with its parts bound.
struct AggregateRequest {
  /// `count_star` for count(*).
  std::string name;
  std::vector<Operand> arguments;
  bool distinct = false;
  /// May be null.
  ExprPtr filter;
  std::vector<SortNode::Key> order_by;
};

struct ResolvedAggregate {
  /// Its column is not set.
  AggregateNode::Call call;
  /// Makes the value of the whole call from that of `call`.
  std::function<ExprPtr(ExprPtr)> finish = std::identity();
};

bool is_aggregate(std::string_view name);
ResolvedAggregate resolve_aggregate(AggregateRequest request);

}  // namespace thresher
