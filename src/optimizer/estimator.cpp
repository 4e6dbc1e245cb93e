#include "optimizer/estimator.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/interrupt.h"
#include "optimizer/scan_estimates.h"
#include "plan/join_condition.h"
#include "scan/table.h"

namespace thresher {

namespace {

// Guesses for predicates and series of which nothing is known.
constexpr double kEqualitySelectivity = 0.1;
constexpr double kOtherSelectivity = 0.3;
constexpr double kSeriesLength = 10;
/// Products of many large tables stay finite.
constexpr double kMostRows = 1e100;
/// A remote sample takes several round trips, one after another. A plan that reads this much takes far
/// longer.
constexpr double kRowsWorthRemoteSamples = 50e6;
/// A remote table this small has come with its footer.
constexpr double kRowsOfTinyTable = 1000;

double scanned_rows(const PlanNode& node) {
  const auto* scan = node.as<ScanNode>();
  double rows = scan != nullptr ? scan->splits->row_count() : 0;
  for (const PlanPtr& input : node.inputs) rows += scanned_rows(*input);
  return rows;
}

ExprPtr as_equalities(const Expr& in) {
  ExprList equalities;
  for (const ExprPtr& candidate : std::span(in.children).subspan(1))
    equalities.push_back(make_compare(Comparison::Equal, in.children[0], candidate));
  return make_or(equalities);
}

}  // namespace

bool has_join(const PlanNode& node) {
  return node.kind == NodeKind::Join ||
         std::ranges::any_of(node.inputs, [](const PlanPtr& input) { return has_join(*input); });
}

void estimate_rows(Plan& plan) {
  Estimator estimator(*plan.root);
  const std::function<void(PlanPtr&)> visit = [&](PlanPtr& node) { estimator.walk(node, visit); };
  visit(plan.root);
}

Estimator::Estimator(const PlanNode& root)
    : samples_(has_join(root)), waits_for_samples_(scanned_rows(root) >= kRowsWorthRemoteSamples) {}

void Estimator::estimate(PlanNode& node) {
  poll_interrupt();
  node.estimated_rows = std::min(rows_of(node), kMostRows);
}

void Estimator::walk(PlanPtr& node, const std::function<void(PlanPtr&)>& visit_input) {
  for (PlanPtr& input : node->inputs) {
    visit_input(input);
    if (const auto* with = node->as<WithNode>(); with != nullptr && input == node->inputs[0])
      shared_rows_[with->subplan] = input->estimated_rows;
    if (const auto* recursion = node->as<RecursionNode>(); recursion != nullptr && input == node->inputs[0])
      shared_rows_[recursion->subplan] = input->estimated_rows;
  }
  estimate(*node);
}

double Estimator::rows_of(PlanNode& node) {
  const double input = node.inputs.empty() ? 0 : node.inputs[0]->estimated_rows;
  switch (node.kind) {
    case NodeKind::Scan: return scan_rows(*node.as<ScanNode>());
    case NodeKind::Values: return static_cast<double>(node.as<ValuesNode>()->rows.size());
    case NodeKind::Filter:
      return std::max(std::min(input, 1.0), input * selectivity(node.as<FilterNode>()->terms));
    case NodeKind::Project:
      for (const Definition& definition : node.as<ProjectNode>()->definitions)
        columns_[definition.column.id] = estimate_of(*definition.expr, input);
      return input;
    case NodeKind::Series:
    case NodeKind::Recursion: return input * kSeriesLength;
    case NodeKind::Expand: return input * static_cast<double>(node.as<ExpandNode>()->rows.size());
    case NodeKind::Window:
    case NodeKind::Write: return input;
    case NodeKind::Join: {
      const JoinNode& join = *node.as<JoinNode>();
      const double rows = std::max(std::min(input, 1.0), input * growth(join, input, *node.inputs[1]));
      return join.join_kind == JoinKind::Full ? std::max(rows, node.inputs[1]->estimated_rows) : rows;
    }
    case NodeKind::Aggregate: return aggregate_rows(*node.as<AggregateNode>());
    case NodeKind::Sort:
      return std::min(input, static_cast<double>(node.as<SortNode>()->limit.value_or(UINT64_MAX)));
    case NodeKind::Limit: {
      const LimitNode& limit = *node.as<LimitNode>();
      return limit.restart_keys.empty()
                 ? std::min(input, static_cast<double>(limit.limit.value_or(UINT64_MAX)))
                 : input;
    }
    case NodeKind::Union: {
      double rows = 0;
      for (const PlanPtr& branch : node.inputs) rows += branch->estimated_rows;
      return rows;
    }
    case NodeKind::With: return node.inputs[1]->estimated_rows;
    case NodeKind::Reuse:
      for (const ReuseNode::Column& column : node.as<ReuseNode>()->columns) {
        if (const auto known = columns_.find(column.original); known != columns_.end())
          columns_[column.column.id] = ColumnEstimate(known->second);
      }
      return shared_rows_.at(node.as<ReuseNode>()->subplan);
  }
  __builtin_unreachable();
}

double Estimator::scan_rows(ScanNode& scan) {
  const double rows = scan.splits->row_count();
  for (const ScanNode::Column& column : scan.columns) {
    columns_[column.column.id] = estimate_column(*scan.splits, column.field, rows);
    columns_[column.column.id].table = &scan;
    if (column.distinct) columns_[column.column.id].sampled_distinct = column.distinct;
  }
  const double passing = scan.estimated_rows >= 0 ? scan.estimated_rows : filtered_rows(scan, rows);
  for (const ScanNode::Column& column : scan.columns) columns_[column.column.id].passing_rows = passing;
  return passing;
}

bool Estimator::is_bounded(const Expr& term) const {
  if (term.kind == ExprKind::In) return is_bounded(*as_equalities(term));
  if (term.kind != ExprKind::And && term.kind != ExprKind::Or) return bound_of(term).has_value();
  return std::ranges::all_of(term.children, [&](const ExprPtr& child) { return is_bounded(*child); });
}

double Estimator::filtered_rows(ScanNode& scan, double rows) const {
  const bool may_sample = samples_ && scan.splits->is_open() &&
                          (!scan.splits->is_remote() || waits_for_samples_ || rows <= kRowsOfTinyTable);
  ExprList guessed;
  ExprList sampled;
  for (const ExprPtr& term : scan.filters)
    (may_sample && !is_bounded(*term) && !can_fail(*term) ? sampled : guessed).push_back(term);
  return std::max(std::min(rows, 1.0), rows * selectivity(guessed) * sample_selectivity(scan, sampled));
}

double Estimator::aggregate_rows(const AggregateNode& aggregate) {
  const double input = aggregate.inputs[0]->estimated_rows;
  double groups = 1;
  for (const Definition& key : aggregate.keys) {
    const ColumnEstimate values = columns_[key.column.id] = estimate_of(*key.expr, input);
    groups = std::min(groups * values.distinct(), input);
  }
  return groups;
}

ColumnEstimate Estimator::estimate_of(const Expr& expr, double rows) const {
  if (expr.kind == ExprKind::Constant) return {1};
  if (expr.kind == ExprKind::Cast && expr.type.is_integer() && expr.children[0]->type.is_integer())
    return estimate_of(*expr.children[0], rows);
  const auto known = columns_.find(expr.column);
  return known != columns_.end() ? known->second : ColumnEstimate{rows};
}

std::optional<Estimator::Bound> Estimator::bound_of(const Expr& term) const {
  if (term.kind != ExprKind::Compare || term.children[1]->value.is_null()) return std::nullopt;
  const ColumnEstimate values = estimate_of(*term.children[0], 0);
  if (term.children[0]->kind != ExprKind::Column || !values.span()) return std::nullopt;
  const auto constant = static_cast<double>(term.children[1]->value.as_integer());
  const auto place = [&](double value) {
    return std::clamp((value - *values.min) / *values.span(), 0.0, 1.0);
  };
  const ColumnId column = term.children[0]->column;
  switch (term.comparison) {
    case Comparison::Equal: {
      const double share = constant >= *values.min && constant <= *values.max ? 1 / values.distinct() : 0;
      const double from = std::min(place(constant), 1 - share);
      return Bound{column, from, from + share};
    }
    case Comparison::Less: return Bound{column, 0, place(constant)};
    case Comparison::LessEqual: return Bound{column, 0, place(constant + 1)};
    case Comparison::Greater: return Bound{column, place(constant + 1), 1};
    case Comparison::GreaterEqual: return Bound{column, place(constant), 1};
    default: return std::nullopt;
  }
}

double Estimator::selectivity(const ExprList& terms) const {
  double share = 1;
  std::map<ColumnId, Bound> bounds;
  // Terms about one column often say the same, so only the strictest counts.
  std::map<ColumnId, double> strictest;
  const auto restrict = [&](ColumnId column, double own) {
    double& least = strictest.emplace(column, own).first->second;
    least = std::min(least, own);
  };
  for (const ExprPtr& term : terms) {
    if (const auto bound = bound_of(*term)) {
      Bound& common = bounds.emplace(bound->column, *bound).first->second;
      common = {bound->column, std::max(common.from, bound->from), std::min(common.to, bound->to)};
    } else if (const ColumnSet columns = columns_of(*term); columns.size() == 1 && is_bounded(*term)) {
      restrict(*columns.begin(), term_selectivity(*term));
    } else {
      share *= term_selectivity(*term);
    }
  }
  for (const auto& [column, bound] : bounds) restrict(column, std::max(0.0, bound.to - bound.from));
  for (const auto& [column, own] : strictest) share *= own;
  return share;
}

double Estimator::term_selectivity(const Expr& term) const {
  switch (term.kind) {
    case ExprKind::And: return selectivity(term.children);
    case ExprKind::Or: {
      double missed = 1;
      for (const ExprPtr& branch : term.children) missed *= 1 - selectivity({branch});
      return 1 - missed;
    }
    case ExprKind::In: return is_bounded(term) ? selectivity({as_equalities(term)}) : kOtherSelectivity;
    case ExprKind::Not: return std::max(kEqualitySelectivity, 1 - selectivity(term.children));
    case ExprKind::IsNull: return kEqualitySelectivity;
    case ExprKind::Compare:
      if (is_ordering(term.comparison)) return kOtherSelectivity;
      return term.comparison == Comparison::Equal || term.comparison == Comparison::NotDistinct
                 ? kEqualitySelectivity
                 : 1 - kEqualitySelectivity;
    default: return kOtherSelectivity;
  }
}

/// Keys are taken to lie as thinly in their ranges as those of the sparsest column, which is then the
/// referenced one. What passes the filter of a column with a wider range is taken to lie in the narrower
/// ones: people ask a calendar for the days on which they have data.
std::vector<double> Estimator::key_domains(std::span<const ColumnEstimate> keys) {
  double fewest = kMostRows;
  double density = 1;
  for (const ColumnEstimate& key : keys) {
    fewest = std::min(fewest, key.distinct());
    if (key.span()) density = std::min(density, key.distinct() / *key.span());
  }
  const auto whole_domain = [&](const ColumnEstimate& key) {
    const double counted = key.sampled_distinct ? key.distinct() : 0;
    return std::max({fewest, counted, key.span().value_or(0) * density});
  };
  const double narrowest = whole_domain(std::ranges::min(keys, {}, whole_domain));
  std::vector<double> domains;
  for (const ColumnEstimate& key : keys)
    domains.push_back(
        std::max(narrowest, whole_domain(key) * std::min(1.0, key.passing_rows / key.distinct())));
  domains.erase(std::ranges::min_element(domains));
  return domains;
}

double Estimator::composite_domain(std::span<const double> domains, double fewest_rows) {
  double product = 1;
  for (const double domain : domains) product *= domain;
  return domains.empty() ? 1 : std::max(std::ranges::max(domains), std::min(product, fewest_rows));
}

double Estimator::key_matches(const JoinNode& join, double left_rows, const PlanNode& right_input,
                              ExprList& others) const {
  const double right_rows = right_input.estimated_rows;
  const ColumnSet right = output_ids(right_input);
  std::vector<double> domains;
  // For each side, the rows of every table that has one of its keys.
  std::array<std::map<const void*, double>, 2> tables;
  for (const ExprPtr& term : join.conditions) {
    if (const auto sides = as_sided_comparison(*term, right); sides && sides->is_equality()) {
      const std::array keys{estimate_of(*sides->first, right_rows), estimate_of(*sides->second, left_rows)};
      // The right side of EXCEPT, or a list of deleted keys, is no table that the left side refers to.
      const bool subtracts = join.join_kind == JoinKind::Anti && term->comparison == Comparison::NotDistinct;
      domains.push_back(subtracts ? std::max(keys[0].distinct(), keys[1].distinct()) : key_domain(keys));
      for (size_t side = 0; side < 2; ++side) {
        double& rows = tables[side].emplace(keys[side].table, keys[side].rows).first->second;
        rows = std::min(rows, keys[side].rows);
      }
    } else {
      others.push_back(term);
    }
  }
  std::array<double, 2> combinations{1, 1};
  for (size_t side = 0; side < 2; ++side) {
    for (const auto& [table, rows] : tables[side]) combinations[side] *= rows;
  }
  return right_rows / composite_domain(domains, std::ranges::min(combinations));
}

double Estimator::growth(const JoinNode& join, double left_rows, const PlanNode& right_input) const {
  ExprList others;
  const double candidates = key_matches(join, left_rows, right_input, others);
  const double matches = join.nearest ? 1 : candidates * selectivity(others);
  switch (join.join_kind) {
    case JoinKind::Inner: return matches;
    case JoinKind::Left:
    case JoinKind::Full: return std::max(1.0, matches);
    case JoinKind::Semi: return std::min(1.0, matches);
    case JoinKind::Anti: return std::max(kOtherSelectivity, 1 - matches);
    case JoinKind::Single:
    case JoinKind::Mark: return 1;
  }
  __builtin_unreachable();
}

}  // namespace thresher
