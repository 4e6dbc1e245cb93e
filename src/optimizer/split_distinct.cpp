#include <algorithm>

#include "functions/aggregate_function.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"

namespace thresher {

namespace {

using Calls = std::vector<AggregateNode::Call>;

bool can_share_input(const AggregateNode::Call& left, const AggregateNode::Call& right) {
  const auto same = [](const ExprPtr& a, const ExprPtr& b) { return same_expression(*a, *b); };
  return left.distinct == right.distinct &&
         (!left.distinct || std::ranges::equal(left.arguments, right.arguments, same));
}

/// For calls that can share their input. DISTINCT becomes a grouping by the keys and the arguments.
PlanPtr aggregate_alike(PlanPtr input, std::vector<Definition> keys, Calls calls, IdSource& ids) {
  if (!calls[0].distinct) return make_aggregate(std::move(input), std::move(keys), std::move(calls));
  auto distinct = make_aggregate(std::move(input), {});
  for (Definition& key : keys) key.expr = add_group_key(*distinct, key.expr, ids);
  ExprList arguments;
  for (const ExprPtr& argument : calls[0].arguments)
    arguments.push_back(add_group_key(*distinct, argument, ids));
  for (AggregateNode::Call& call : calls) {
    call.arguments = arguments;
    call.distinct = false;
  }
  return make_aggregate(std::move(distinct), std::move(keys), std::move(calls));
}

/// Aggregates one input in several ways, and joins the results on the keys.
PlanPtr aggregate_apart(AggregateNode& aggregate, std::vector<Calls> families, IdSource& ids) {
  SharedPlan input(std::move(aggregate.inputs[0]), ids);
  PlanPtr joined;
  ExprList first_keys;
  for (Calls& calls : families) {
    Substitution renamed;
    PlanPtr rows = input.read_copy(renamed);
    std::vector<Definition> keys;
    ExprList key_columns;
    for (const Definition& key : aggregate.keys) {
      keys.push_back({joined ? ids.column(key.column.type, key.column.name) : key.column,
                      substitute(key.expr, renamed)});
      key_columns.push_back(keys.back().column.reference());
    }
    for (AggregateNode::Call& call : calls) {
      for (ExprPtr& argument : call.arguments) argument = substitute(argument, renamed);
    }
    PlanPtr part = aggregate_alike(std::move(rows), std::move(keys), std::move(calls), ids);
    if (joined) {
      joined =
          make_join(JoinKind::Inner, std::move(joined), std::move(part), same_keys(first_keys, key_columns));
    } else {
      joined = std::move(part);
      first_keys = std::move(key_columns);
    }
  }
  return input.finish(std::move(joined));
}

}  // namespace

void split_distinct(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    auto* aggregate = node->as<AggregateNode>();
    if (aggregate == nullptr) return;
    for (AggregateNode::Call& call : aggregate->calls)
      call.distinct = call.distinct && !call.function->ignores_duplicates;
    if (std::ranges::none_of(aggregate->calls, &AggregateNode::Call::distinct)) return;
    std::vector<Calls> families;
    for (const AggregateNode::Call& call : aggregate->calls) {
      const auto family =
          std::ranges::find_if(families, [&](const Calls& calls) { return can_share_input(calls[0], call); });
      (family == families.end() ? families.emplace_back() : *family).push_back(call);
    }
    node = families.size() == 1
               ? aggregate_alike(std::move(node->inputs[0]), aggregate->keys, families[0], plan.ids)
               : aggregate_apart(*aggregate, std::move(families), plan.ids);
  });
}

}  // namespace thresher
