#include <algorithm>
#include <span>
#include <unordered_map>

#include <cmath>
#include "base/interrupt.h"
#include "functions/aggregate/accumulators.h"
#include "functions/aggregate_function.h"
#include "functions/comparison_key.h"
#include "optimizer/estimator.h"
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

/// Puts the calls that can share their input together.
std::vector<Calls> families_of(const Calls& calls) {
  std::vector<Calls> families;
  std::unordered_map<size_t, std::vector<size_t>> places_by_hash;
  for (const AggregateNode::Call& call : calls) {
    size_t hash = 0;
    for (const ExprPtr& argument : call.arguments) hash = 31 * hash + hash_expression(*argument);
    std::vector<size_t>& places = places_by_hash[call.distinct ? hash : 0];
    const auto place =
        std::ranges::find_if(places, [&](size_t each) { return can_share_input(families[each][0], call); });
    if (place != places.end()) {
      families[*place].push_back(call);
    } else {
      places.push_back(families.size());
      families.push_back({call});
    }
  }
  return families;
}

/// For calls that can share their input. DISTINCT becomes a grouping by the keys and the arguments.
PlanPtr aggregate_alike(PlanPtr input, std::vector<Definition> keys, Calls calls, IdSource& ids) {
  if (!calls[0].distinct) return make_aggregate(std::move(input), std::move(keys), std::move(calls));
  auto distinct = make_aggregate(std::move(input), {});
  for (Definition& key : keys) key.expr = add_group_key(*distinct, key.expr, ids);
  ExprList arguments;
  for (const ExprPtr& argument : calls[0].arguments) {
    const bool has_key = needs_comparison_key(argument->type);
    const ExprPtr key =
        add_group_key(*distinct, has_key ? make_call(kComparisonKey, {argument}) : argument, ids);
    arguments.push_back(has_key ? add_call(*distinct, "first", {argument}, ids) : key);
  }
  for (AggregateNode::Call& call : calls) {
    call.arguments = arguments;
    call.distinct = false;
  }
  return make_aggregate(std::move(distinct), std::move(keys), std::move(calls));
}

/// The results of some of the calls, with a row for each group.
struct PartialResult {
  PlanPtr plan;
  ExprList keys;
};

/// As a balanced tree, since a chain would be as deep as there are calls, and copy their results as often.
/// The keys of the first are those of the whole.
PartialResult join_on_keys(std::span<PartialResult> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  // Both sides have the same groups, so a full join gives what an inner one does, but is never reordered.
  constexpr size_t kMostToReorder = 8;
  const JoinKind kind = parts.size() <= kMostToReorder ? JoinKind::Inner : JoinKind::Full;
  const size_t half = (parts.size() + 1) / 2;
  PartialResult left = join_on_keys(parts.first(half));
  PartialResult right = join_on_keys(parts.subspan(half));
  return {make_join(kind, std::move(left.plan), std::move(right.plan), same_keys(left.keys, right.keys)),
          left.keys};
}

/// Aggregates one input in several ways, and joins the results on the keys.
PlanPtr aggregate_apart(AggregateNode& aggregate, std::vector<Calls> families, IdSource& ids) {
  SharedPlan input(std::move(aggregate.inputs[0]), ids);
  std::vector<PartialResult> parts;
  for (Calls& calls : families) {
    poll_interrupt();
    ColumnSet needed;
    for (const Definition& key : aggregate.keys) collect_columns(*key.expr, needed);
    for (const AggregateNode::Call& call : calls) {
      for (const ExprPtr& argument : call.arguments) collect_columns(*argument, needed);
    }
    Substitution renamed;
    PlanPtr rows = input.read_copy(needed, renamed);
    std::vector<Definition> keys;
    ExprList key_columns;
    for (const Definition& key : aggregate.keys) {
      keys.push_back({parts.empty() ? key.column : ids.column(key.column.type, key.column.name),
                      substitute(key.expr, renamed)});
      key_columns.push_back(keys.back().column.reference());
    }
    for (AggregateNode::Call& call : calls) {
      for (ExprPtr& argument : call.arguments) argument = substitute(argument, renamed);
    }
    parts.push_back({aggregate_alike(std::move(rows), std::move(keys), std::move(calls), ids), key_columns});
  }
  return input.finish(join_on_keys(parts).plan);
}

bool is_distinct_count(const AggregateNode::Call& call) {
  return call.distinct && call.function->name == "count";
}

bool has_distinct_count(const PlanNode& node) {
  const auto* aggregate = node.as<AggregateNode>();
  return (aggregate != nullptr && std::ranges::any_of(aggregate->calls, is_distinct_count)) ||
         std::ranges::any_of(node.inputs, [](const PlanPtr& input) { return has_distinct_count(*input); });
}

}  // namespace

void mask_distinct_values(Plan& plan, const OptimizerOptions& options) {
  if (!has_distinct_count(*plan.root)) return;
  Estimator estimator(*plan.root);
  const std::function<void(PlanPtr&)> visit = [&](PlanPtr& node) {
    estimator.walk(node, visit);
    auto* aggregate = node->as<AggregateNode>();
    if (aggregate == nullptr || aggregate->keys.empty()) return;
    for (AggregateNode::Call& call : aggregate->calls) {
      if (!is_distinct_count(call)) continue;
      // A guess at the rows says nothing about the values.
      const ColumnEstimate values = estimator.estimate_of(*call.arguments[0], HUGE_VAL);
      const bool are_known = values.sampled_distinct || values.span();
      if (!options.forces_rewrites && (!are_known || values.distinct() > kMostMaskedValues)) continue;
      call.function = bind_aggregate_function("count distinct", call.function->argument_types);
      call.distinct = false;
    }
  };
  visit(plan.root);
}

void split_distinct(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    auto* aggregate = node->as<AggregateNode>();
    if (aggregate == nullptr) return;
    for (AggregateNode::Call& call : aggregate->calls)
      call.distinct = call.distinct && !call.function->ignores_duplicates;
    if (std::ranges::none_of(aggregate->calls, &AggregateNode::Call::distinct)) return;
    std::vector<Calls> families = families_of(aggregate->calls);
    node = families.size() == 1
               ? aggregate_alike(std::move(node->inputs[0]), aggregate->keys, families[0], plan.ids)
               : aggregate_apart(*aggregate, std::move(families), plan.ids);
  });
}

}  // namespace thresher
