#include "binder/aggregation.h"

#include <algorithm>

#include "base/error.h"
#include "functions/aggregate_function.h"

namespace thresher {
namespace {

bool same_call(const AggregateNode::Call& left, const AggregateNode::Call& right) {
  return left.function->name == right.function->name && left.distinct == right.distinct &&
         left.column.type == right.column.type &&
         std::ranges::equal(left.arguments, right.arguments,
                            [](const ExprPtr& a, const ExprPtr& b) { return same_expression(*a, *b); });
}

}  // namespace

void Aggregation::add_subqueries(std::vector<Subquery> subqueries) {
  for (Subquery& subquery : subqueries) {
    input_columns_.insert(subquery.result.id);
    subqueries_.push_back(std::move(subquery));
  }
}

void Aggregation::add_key(const ExprPtr& expr, std::string name) {
  if (!is_key(*expr)) keys_.push_back({statement_.ids().column(expr->type, std::move(name)), expr});
}

ExprPtr Aggregation::add_call(AggregateNode::Call call, std::string name) {
  call.column = statement_.ids().column(call.function->result_type, std::move(name));
  const auto earlier = std::ranges::find_if(calls_, [&](const auto& each) { return same_call(each, call); });
  return (earlier != calls_.end() ? *earlier : calls_.emplace_back(std::move(call))).column.reference();
}

bool Aggregation::is_per_row(const Expr& expr, const std::vector<Subquery>& subqueries) const {
  ColumnSet columns = columns_of(expr);
  for (const Subquery& subquery : subqueries) columns.merge(subquery.correlations());
  return intersects(columns, input_columns_) && !has_call_among(columns);
}

bool Aggregation::has_call_among(const ColumnSet& columns) const {
  return std::ranges::any_of(calls_, [&](const auto& call) { return columns.contains(call.column.id); });
}

const Definition* Aggregation::find_key(const Expr& expr) const {
  const auto key = std::ranges::find_if(keys_, [&](auto& each) { return same_expression(*each.expr, expr); });
  return key == keys_.end() ? nullptr : &*key;
}

ExprPtr Aggregation::lift(const ExprPtr& expr) const {
  if (expr->kind == ExprKind::Constant) return expr;
  if (const Definition* key = find_key(*expr)) return key->column.reference();
  if (expr->kind == ExprKind::Column && input_columns_.contains(expr->column)) fail_ungrouped(expr);
  return map_children(expr, [this](const ExprPtr& child) { return lift(child); });
}

void Aggregation::lift(Subquery& subquery) const {
  if (subquery.test) subquery.test = lift(subquery.test);
  lift(*subquery.plan);
}

void Aggregation::lift(PlanNode& node) const {
  for_each_expression(node, [this](ExprPtr& expr) { expr = lift(expr); });
  for (const PlanPtr& input : node.inputs) lift(*input);
}

void Aggregation::fail_ungrouped(const ExprPtr& column) const {
  const auto& entries = input_.entries();
  const auto entry =
      std::ranges::find_if(entries, [&](auto& each) { return each.column.id == column->column; });
  const auto offset = offsets_.find(column);
  throw Error(ErrorKind::Binder,
              fmt::format("{} must be in GROUP BY or inside an aggregate function",
                          entry == entries.end() ? "A subquery" : "Column \"" + entry->column.name + "\""),
              offset == offsets_.end() ? std::nullopt : std::optional(offset->second));
}

PlanPtr Aggregation::make_plan(PlanPtr input) {
  input = join_subqueries(std::move(input), std::move(subqueries_), statement_);
  // HAVING alone or GROUP BY () makes one group of all the rows, and there is then nothing to compute from
  // them.
  if (is_empty()) add_call({.function = bind_aggregate_function("count", {})}, "count_star()");
  return make_aggregate(std::move(input), std::move(keys_), std::move(calls_));
}

}  // namespace thresher
