#include <algorithm>

#include "optimizer/estimator.h"
#include "optimizer/passes.h"
#include "plan/join_condition.h"

namespace thresher {

namespace {

Side build_side_of(const JoinNode& join, const OptimizerOptions& options) {
  // The nearest match, and a mark that may be NULL, are found only by searching the right rows.
  if (join.nearest || join.test) return Side::Right;
  if (options.build_side) return *options.build_side;
  const ColumnSet right = output_ids(*join.inputs[1]);
  const auto compares_sides_by = [&](auto test) {
    return std::ranges::any_of(join.conditions, [&](const ExprPtr& term) {
      const auto sides = as_sided_comparison(*term, right);
      return sides && test(*sides);
    });
  };
  // Without an equality, only a probe row can stop at its first match.
  if (!join.gives_right() && !join.conditions.empty() &&
      !compares_sides_by(std::mem_fn(&SidedComparison::is_equality)))
    return Side::Right;
  return join.inputs[0]->estimated_rows < join.inputs[1]->estimated_rows ? Side::Left : Side::Right;
}

}  // namespace

void choose_build_sides(Plan& plan, const OptimizerOptions& options) {
  Estimator estimator(has_join(*plan.root));
  const std::function<void(PlanPtr&)> visit = [&](PlanPtr& node) {
    estimator.walk(node, visit);
    if (auto* join = node->as<JoinNode>()) join->build_side = build_side_of(*join, options);
  };
  visit(plan.root);
}

}  // namespace thresher
