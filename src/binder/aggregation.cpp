#include "binder/aggregation.h"

#include <algorithm>

#include "base/error.h"
#include "binder/relations.h"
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

size_t Aggregation::add_key(const ExprPtr& expr, std::string name) {
  if (const Definition* earlier = find_key(*expr)) return earlier - keys_.data();
  key_places_.emplace(hash_expression(*expr), keys_.size());
  keys_.push_back({statement_.ids().column(expr->type, std::move(name)), expr});
  return keys_.size() - 1;
}

void Aggregation::set_grouping_sets(std::vector<GroupingSet> sets) {
  sets_ = std::move(sets);
  set_number_ = statement_.ids().column(TypeId::BigInt, "grouping set");
}

ExprPtr Aggregation::grouping_of(const ExprList& keys) const {
  if (keys.empty() || keys.size() > 63) fail(ErrorKind::Binder, "GROUPING takes 1 to 63 keys");
  std::vector<int64_t> bits(sets_.size());
  for (const ExprPtr& expr : keys) {
    const Definition* key = find_key(*expr);
    if (key == nullptr) fail(ErrorKind::Binder, "The arguments of GROUPING must be keys of GROUP BY");
    for (size_t set = 0; set < sets_.size(); ++set)
      bits[set] = 2 * bits[set] + (sets_[set].contains(key - keys_.data()) ? 0 : 1);
  }
  if (sets_.size() <= 1) return make_big_integer(0);
  std::vector<Value> values;
  for (const int64_t each : bits) values.push_back(Value::integer(TypeId::BigInt, each));
  return make_call("list_extract",
                   {make_constant(Value::nested(LogicalType::list(TypeId::BigInt), std::move(values))),
                    set_number_.reference()});
}

ExprPtr Aggregation::add_call(AggregateNode::Call call, std::string name) {
  call.column = statement_.ids().column(call.function->result_type, std::move(name));
  size_t hash = 0;
  for (const ExprPtr& argument : call.arguments) hash = 31 * hash + hash_expression(*argument);
  for (auto [place, end] = call_places_.equal_range(hash); place != end; ++place) {
    if (same_call(calls_[place->second], call)) return calls_[place->second].column.reference();
  }
  call_places_.emplace(hash, calls_.size());
  return calls_.emplace_back(std::move(call)).column.reference();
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
  if (keys_.empty()) return nullptr;
  for (auto [place, end] = key_places_.equal_range(hash_expression(expr)); place != end; ++place) {
    if (same_expression(*keys_[place->second].expr, expr)) return &keys_[place->second];
  }
  return nullptr;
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
                          entry == entries.end() ? "A subquery or an unnest"
                                                 : "Column \"" + entry->column.name + "\""),
              offset == offsets_.end() ? std::nullopt : std::optional(offset->second));
}

PlanPtr Aggregation::make_plan(PlanPtr input) {
  input = join_subqueries(std::move(input), std::move(subqueries_), statement_);
  // HAVING alone or GROUP BY () makes one group of all the rows, and there is then nothing to compute from
  // them.
  if (keys_.empty() && calls_.empty())
    add_call({.function = bind_aggregate_function("count", {})}, "count_star()");
  auto aggregate = make_aggregate(std::move(input), std::move(keys_), std::move(calls_));
  if (sets_.size() <= 1) return aggregate;
  statement_.count(sets_.size() * aggregate->keys.size(), 0, true);
  return group_by_sets(std::move(aggregate), sets_, set_number_, statement_.ids());
}

}  // namespace thresher
