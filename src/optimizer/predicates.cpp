#include "optimizer/predicates.h"

#include <algorithm>
#include <unordered_map>

#include "expr/fold.h"

namespace thresher {

namespace {

bool has_term(const ExprList& terms, const ExprPtr& wanted) {
  return std::ranges::any_of(terms, [&](const ExprPtr& term) { return same_expression(*term, *wanted); });
}

/// (a AND b) OR (a AND c) becomes a, b OR c. A factor that can fail stays behind whatever guards it.
ExprList factor(const ExprPtr& term) {
  if (term->kind != ExprKind::Or) return {term};
  ExprList common = conjuncts_of(term->children[0]);
  std::erase_if(common, [&](const ExprPtr& candidate) {
    return can_fail(*candidate) || !std::ranges::all_of(term->children, [&](const ExprPtr& branch) {
             return has_term(conjuncts_of(branch), candidate);
           });
  });
  if (common.empty()) return {term};
  ExprList branches;
  for (const ExprPtr& branch : term->children) {
    ExprList rest = conjuncts_of(branch);
    std::erase_if(rest, [&](const ExprPtr& part) { return has_term(common, part); });
    if (rest.empty()) return common;
    branches.push_back(make_and(rest));
  }
  common.push_back(make_or(branches));
  return common;
}

}  // namespace

ExprList normalize_terms(const ExprList& terms) {
  ExprList normal;
  std::unordered_map<size_t, ExprList> seen;
  for (const ExprPtr& written : terms) {
    for (const ExprPtr& conjunct : conjuncts_of(fold_expression(written))) {
      for (const ExprPtr& term : factor(conjunct)) {
        ExprList& alike = seen[hash_expression(*term)];
        if (has_term(alike, term)) continue;
        alike.push_back(term);
        normal.push_back(term);
      }
    }
  }
  return normal;
}

bool is_contradiction(const ExprList& terms) {
  return std::ranges::any_of(
      terms, [](const ExprPtr& term) { return term->kind == ExprKind::Constant && !term->value.is_true(); });
}

ExprList implied_by_disjunctions(const ExprList& terms, const ColumnSet& side) {
  ExprList implied;
  for (const ExprPtr& term : terms) {
    if (term->kind != ExprKind::Or || is_subset(columns_of(*term), side)) continue;
    ExprList branches;
    for (const ExprPtr& branch : term->children) {
      ExprList parts = conjuncts_of(branch);
      std::erase_if(parts, [&](const ExprPtr& part) {
        return !is_subset(columns_of(*part), side) || !can_repeat(*part);
      });
      if (parts.empty()) break;
      branches.push_back(make_and(parts));
    }
    if (branches.size() == term->children.size()) implied.push_back(make_or(branches));
  }
  return implied;
}

ExprList implied_by_equalities(const ExprList& terms, const ExprList& equalities, const ColumnSet& target) {
  std::unordered_multimap<ColumnId, ExprPtr> twins;
  for (const ExprPtr& term : equalities) {
    if (term->kind != ExprKind::Compare || term->comparison != Comparison::Equal) continue;
    for (const size_t side : {0, 1}) {
      const ExprPtr& from = term->children[side];
      const ExprPtr& to = term->children[1 - side];
      if (from->kind == ExprKind::Column && !target.contains(from->column) && target.contains(to->column) &&
          equal_means_same(to->type))
        twins.emplace(from->column, to);
    }
  }
  ExprList implied;
  for (const ExprPtr& term : terms) {
    const ColumnSet columns = columns_of(*term);
    if (columns.size() != 1 || !can_repeat(*term)) continue;
    for (auto [twin, end] = twins.equal_range(*columns.begin()); twin != end; ++twin)
      implied.push_back(substitute(term, {*twin}));
  }
  return implied;
}

ExprList extract_terms_within(ExprList& terms, const ColumnSet& columns) {
  ExprList within;
  ExprList rest;
  for (ExprPtr& term : terms)
    (is_subset(columns_of(*term), columns) && !is_volatile(*term) ? within : rest).push_back(std::move(term));
  terms = std::move(rest);
  return within;
}

}  // namespace thresher
