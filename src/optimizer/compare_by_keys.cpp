// Where the query compares, groups or sorts values that have a comparison key, the plan does that to their
// keys. It runs first: what later passes compare, such as the copies of a correlated column, must be the same
// value.

#include "expr/analysis.h"
#include "functions/aggregate/form.h"
#include "functions/aggregate_function.h"
#include "functions/comparison_key.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "plan/window_node.h"

namespace thresher {

namespace {

ExprPtr key_of(const ExprPtr& value) {
  return needs_comparison_key(value->type) ? make_call(kComparisonKey, {value}) : value;
}

ExprPtr comparing_keys(const ExprPtr& original) {
  ExprPtr expr = map_children(original, comparing_keys);
  const bool compares = (expr->kind == ExprKind::Compare || expr->kind == ExprKind::In) &&
                        needs_comparison_key(expr->children[0]->type);
  const ExprPtr body = expr->body ? comparing_keys(expr->body) : nullptr;
  if (!compares && body == expr->body) return expr;
  Expr changed = *expr;
  changed.body = body;
  if (compares) std::ranges::transform(changed.children, changed.children.begin(), key_of);
  return std::make_shared<const Expr>(std::move(changed));
}

void aggregate_by_keys(std::shared_ptr<const AggregateFunction>& function, ExprList& arguments,
                       bool is_distinct) {
  if (std::ranges::none_of(arguments, [](const ExprPtr& each) { return needs_comparison_key(each->type); }))
    return;
  AggregateForm form = AggregateForm::parse(function->name);
  if (form.function == "min" || form.function == "max") {
    form.function = "arg_" + form.function;
    arguments.insert(arguments.begin(), arguments[0]);
  }
  const size_t end = arguments.size() - (form.is_filtered ? 1 : 0);
  const bool only_counts =
      (form.function == "count" && is_distinct) || form.function == "approx_count_distinct";
  const bool chooses = form.function.starts_with("arg") || form.function.ends_with("_by");
  for (size_t i = only_counts ? 0 : chooses ? 1 : end - form.order.size(); i < end; ++i)
    arguments[i] = key_of(arguments[i]);
  std::vector<LogicalType> types;
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  function = bind_aggregate_function(form.to_string(), std::move(types));
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = make_cast(arguments[i], function->parameter_types[i]);
}

void group_by_keys(AggregateNode& aggregate, IdSource& ids) {
  for (AggregateNode::Call& call : aggregate.calls)
    aggregate_by_keys(call.function, call.arguments, call.distinct);
  for (Definition& key : aggregate.keys) {
    if (!needs_comparison_key(key.expr->type)) continue;
    add_call(aggregate, "first", {key.expr}, ids);
    aggregate.calls.back().column = key.column;
    key.expr = key_of(key.expr);
    key.column = ids.column(key.expr->type, key.column.name);
  }
}

}  // namespace

void compare_by_keys(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    for_each_expression(*node, [](ExprPtr& expr) { expr = comparing_keys(expr); });
    if (auto* aggregate = node->as<AggregateNode>()) group_by_keys(*aggregate, plan.ids);
    if (auto* sort = node->as<SortNode>()) {
      for (SortNode::Key& key : sort->keys) key.expr = key_of(key.expr);
    }
    auto* window = node->as<WindowNode>();
    if (window == nullptr) return;
    for (ExprPtr& key : window->partition_by) key = key_of(key);
    for (SortNode::Key& key : window->order_by) key.expr = key_of(key.expr);
    for (WindowNode::Call& call : window->calls) {
      if (call.aggregate) aggregate_by_keys(call.aggregate, call.arguments, call.distinct);
    }
  });
}

}  // namespace thresher
