#include "expr/fold.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"

namespace thresher {

void fold_constants(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [](PlanPtr& node) {
    // An ASOF join needs its comparisons as they were written.
    if (const auto* join = node->as<JoinNode>(); join != nullptr && join->nearest) return;
    for_each_expression(*node, [](ExprPtr& expr) { expr = fold_expression(expr); });
  });
}

}  // namespace thresher
