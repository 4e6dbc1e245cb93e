#include <algorithm>

#include "base/error.h"
#include "functions/aggregate_function.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "optimizer/streaming.h"
#include "plan/join_condition.h"

namespace thresher {

namespace {

using Algorithm = JoinSearch::Algorithm;

/// Sorts a join's terms into those that an index serves and those that are tested for each pair.
class SearchPlanner {
 public:
  explicit SearchPlanner(const JoinNode& join)
      : join_(join), probe_(output_ids(probe_input(join))), build_(output_ids(build_input(join))) {}

  JoinSearch matches() const {
    ExprList terms = join_.conditions;
    if (join_.test) append_terms(terms, conjuncts_of(join_.test));
    return join_.nearest ? nearest(std::move(terms)) : search(std::move(terms));
  }

  /// A test made of comparisons can be NULL only where an operand is, so only those rows are searched.
  JoinSearch unknowns() const {
    ExprList terms = join_.conditions;
    terms.push_back(make_is_null(join_.test));
    JoinSearch nulls{Algorithm::NullOperands};
    for (const ExprPtr& term : conjuncts_of(join_.test)) {
      const std::optional<JoinKey> key = as_key(*term);
      if (!key) return search(std::move(terms));
      nulls.bounds.push_back(*key);
    }
    nulls.keys = take_equalities(terms, probe_);
    nulls.residual = std::move(terms);
    return nulls;
  }

 private:
  std::optional<JoinKey> as_key(const Expr& term) const {
    const auto sides = as_sided_comparison(term, probe_);
    return sides ? std::optional(JoinKey{sides->first, sides->comparison, sides->second}) : std::nullopt;
  }

  std::optional<JoinKey> as_bound(const Expr& term) const {
    const std::optional<JoinKey> key = as_key(term);
    return key && is_ordering(key->comparison) ? key : std::nullopt;
  }

  JoinSearch nearest(ExprList terms) const {
    std::vector<JoinKey> keys = take_equalities(terms, probe_);
    const std::optional<JoinKey> bound = as_key(*join_.nearest);
    if (!bound || !terms.empty())
      fail(ErrorKind::NotImplemented,
           "an ASOF JOIN whose conditions do not each compare one side with the other");
    return {Algorithm::Asof, std::move(keys), {*bound}};
  }

  JoinSearch search(ExprList terms) const {
    std::vector<JoinKey> keys = take_equalities(terms, probe_);
    if (keys.empty()) keys = take_one_sided(terms);
    const bool builds_one_row = gives_exactly_one_row(build_input(join_));
    if (const ExprPtr sorted = builds_one_row ? nullptr : most_bounded(terms))
      return ranges(std::move(keys), *sorted, terms);
    const Algorithm algorithm = keys.empty() ? Algorithm::NestedLoop : Algorithm::Hash;
    return {.algorithm = algorithm, .keys = std::move(keys), .residual = std::move(terms)};
  }

  /// Terms about one input, which an outer join cannot push down, become a key that must equal true. They are
  /// then tested once for each row and not for each pair.
  std::vector<JoinKey> take_one_sided(ExprList& terms) const {
    std::vector<JoinKey> keys;
    for (const ColumnSet* side : {&probe_, &build_}) {
      ExprList own;
      for (const ExprPtr& term : std::exchange(terms, {}))
        (is_subset(columns_of(*term), *side) && !can_fail(*term) ? own : terms).push_back(term);
      if (own.empty()) continue;
      JoinKey& key = keys.emplace_back(make_and(own), Comparison::Equal, make_boolean(true));
      if (side == &build_) std::swap(key.probe, key.build);
    }
    return keys;
  }

  /// The build expression that has the most bounds, if any has one.
  ExprPtr most_bounded(const ExprList& terms) const {
    ExprList bounded;
    for (const ExprPtr& term : terms) {
      if (const auto bound = as_bound(*term)) bounded.push_back(bound->build);
    }
    if (bounded.empty()) return nullptr;
    return std::ranges::max(bounded, {}, [&](const ExprPtr& candidate) {
      return std::ranges::count_if(bounded,
                                   [&](const ExprPtr& other) { return same_expression(*candidate, *other); });
    });
  }

  /// Takes every bound on `sorted`, and one on another expression. With keys, the bounds stay in the residual
  /// too, since the executor does not sort groups that turn out to be small.
  JoinSearch ranges(std::vector<JoinKey> keys, const Expr& sorted, const ExprList& terms) const {
    JoinSearch ranges{Algorithm::Range, std::move(keys)};
    for (const ExprPtr& term : terms) {
      const std::optional<JoinKey> bound = as_bound(*term);
      const bool is_on_sorted = bound && same_expression(*bound->build, sorted);
      const bool is_taken = is_on_sorted || (bound && ranges.second_bounds.empty());
      if (is_taken) (is_on_sorted ? ranges.bounds : ranges.second_bounds).push_back(*bound);
      if (!is_taken || !ranges.keys.empty()) ranges.residual.push_back(term);
    }
    return ranges;
  }

  const JoinNode& join_;
  const ColumnSet probe_;
  const ColumnSet build_;
};

}  // namespace

void choose_algorithms(Plan& plan, const OptimizerOptions& options) {
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    if (auto* with = node->as<WithNode>()) with->is_streamed = !options.may_distribute && can_stream(*with);
    if (auto* join = node->as<JoinNode>()) {
      const SearchPlanner planner(*join);
      join->matches = planner.matches();
      if (join->test) join->unknowns = planner.unknowns();
    }
    if (auto* aggregate = node->as<AggregateNode>();
        aggregate != nullptr &&
        std::ranges::any_of(aggregate->calls, [](const auto& call) { return call.function->is_holistic; }))
      aggregate->strategy = AggregateNode::Strategy::Holistic;
  });
}

}  // namespace thresher
