#include <algorithm>

#include "optimizer/lineage.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "plan/window_node.h"
#include "scan/scan_plan.h"

namespace thresher {

namespace {

/// How the expression is ordered over the node's rows, as they come.
ValueOrder order_of(const PlanNode& node, const Expr& expr) {
  if (expr.kind != ExprKind::Column) return ValueOrder::Unknown;
  if (const auto* scan = node.as<ScanNode>())
    return scan->splits->summary(scan->find(expr.column)->field).order;
  if (const auto* project = node.as<ProjectNode>()) {
    for (const auto& [column, source] : project->definitions) {
      if (column.id == expr.column) return order_of(*node.inputs[0], *source);
    }
  }
  const bool keeps_order = node.kind == NodeKind::Filter || node.kind == NodeKind::Project;
  return keeps_order ? order_of(*node.inputs[0], expr) : ValueOrder::Unknown;
}

bool is_in_order(const SortNode& sort) {
  const SortNode::Key& first = sort.keys[0];
  const ValueOrder order = first.descending ? ValueOrder::Unknown : order_of(*sort.inputs[0], *first.expr);
  return order == ValueOrder::StrictlyAscending || (order == ValueOrder::Ascending && sort.keys.size() == 1);
}

bool drops_nothing(const AggregateNode& aggregate) {
  return aggregate.calls.empty() && std::ranges::any_of(aggregate.keys, [&](const Definition& key) {
           return order_of(*aggregate.inputs[0], *key.expr) == ValueOrder::StrictlyAscending;
         });
}

void find_ordered_key(WindowNode& window) {
  const auto key = std::ranges::find_if(window.partition_by, [&](const ExprPtr& each) {
    return order_of(*window.inputs[0], *each) != ValueOrder::Unknown;
  });
  window.is_clustered = key != window.partition_by.end();
  if (window.is_clustered) std::swap(*key, window.partition_by[0]);
}

}  // namespace

void use_stored_order(Plan& plan, const OptimizerOptions& options) {
  if (options.may_distribute) return;
  rewrite_bottom_up(plan.root, [](PlanPtr& node) {
    if (const auto* sort = node->as<SortNode>(); sort != nullptr && is_in_order(*sort)) {
      node = std::move(node->inputs[0]);
    } else if (auto* aggregate = node->as<AggregateNode>();
               aggregate != nullptr && drops_nothing(*aggregate)) {
      node = make_project(std::move(node->inputs[0]), std::move(aggregate->keys));
    } else if (auto* window = node->as<WindowNode>()) {
      find_ordered_key(*window);
    }
  });
}

}  // namespace thresher
