#include <algorithm>

#include "functions/aggregate_function.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "scan/scan_plan.h"

namespace thresher {

namespace {

/// Fewer groups than this stay in the cache anyway.
constexpr double kFewestClusteredGroups = 1 << 16;

/// The ranges of the column's morsels in ascending order, if no two have more in common than an end.
std::vector<IntegerRange> separate_ranges(const ScanPlan& splits, size_t field) {
  std::vector<IntegerRange> ranges;
  for (size_t morsel = 0; morsel < splits.morsel_count(); ++morsel) {
    const ColumnStatistics bounds = splits.statistics(morsel, field);
    if (bounds.min.is_null() || bounds.max.is_null()) return {};
    const IntegerRange range{static_cast<int64_t>(bounds.min.as_integer()),
                             static_cast<int64_t>(bounds.max.as_integer())};
    // Unclustered values show themselves at once.
    if (morsel == 1 && range.min < ranges[0].max && ranges[0].min < range.max) return {};
    ranges.push_back(range);
  }
  std::ranges::sort(ranges, {}, [](IntegerRange range) { return std::pair(range.min, range.max); });
  const auto overlap = [](IntegerRange first, IntegerRange second) { return second.min < first.max; };
  return std::ranges::adjacent_find(ranges, overlap) == ranges.end() ? ranges : std::vector<IntegerRange>();
}

/// A morsel's groups cannot spill, so each must be small.
bool has_small_groups(const AggregateNode& aggregate) {
  const auto is_small = [](const ExprPtr& value) { return value->type.is_fixed_width(); };
  return std::ranges::all_of(aggregate.keys, is_small, &Definition::expr) &&
         std::ranges::all_of(aggregate.calls, [&](const AggregateNode::Call& call) {
           return !call.function->is_holistic && !call.function->follows_input_order &&
                  std::ranges::all_of(call.arguments, is_small);
         });
}

/// Whether each row of the first input is passed on at most once, and with the rest of its morsel.
bool keeps_rows_in_morsels(const PlanNode& node) {
  if (const auto* join = node.as<JoinNode>()) return !join->gives_right() && join->build_side == Side::Right;
  return node.kind == NodeKind::Filter || (node.kind == NodeKind::Project && !defines_host_call(node));
}

}  // namespace

void find_clustered_groups(Plan& plan, const OptimizerOptions& options) {
  if (options.may_distribute) return;
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    auto* aggregate = node->as<AggregateNode>();
    if (aggregate == nullptr || !has_small_groups(*aggregate)) return;
    if (aggregate->estimated_rows < kFewestClusteredGroups && !options.forces_rewrites) return;
    PlanNode* input = node->inputs[0].get();
    while (keeps_rows_in_morsels(*input)) input = input->inputs[0].get();
    auto* scan = input->as<ScanNode>();
    if (scan == nullptr) return;
    for (Definition& key : aggregate->keys) {
      const ScanNode::Column* column = scan->find(key.expr->column);
      if (column == nullptr || !key.expr->type.fits_int64()) continue;
      aggregate->morsel_ranges = separate_ranges(*scan->splits, column->field);
      if (aggregate->morsel_ranges.empty()) continue;
      scan->keeps_morsels_whole = true;
      return std::swap(key, aggregate->keys[0]);
    }
  });
}

}  // namespace thresher
