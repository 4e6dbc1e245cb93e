#pragma once

#include "expr/analysis.h"

namespace thresher {

/// Whether equal values of the type cannot be told apart, as 0.0 and -0.0 can.
inline bool equal_means_same(const LogicalType& type) {
  return type.is_stored_as_integer() || type.is_string();
}

/// Whether the term may be tested once more, and on rows that it would not have seen.
inline bool can_repeat(const Expr& term) { return !can_fail(term) && !is_volatile(term); }

/// The same conjunction, folded, without repeats, and with what all branches of an OR have in common made
/// terms of their own.
ExprList normalize_terms(const ExprList& terms);

/// Whether some term is a constant other than true.
bool is_contradiction(const ExprList& terms);

/// What the ORs among the terms imply for the columns of one side alone.
ExprList implied_by_disjunctions(const ExprList& terms, const ColumnSet& side);

/// The terms about a single column, said again of each column of `target` that `equalities` equate it with.
ExprList implied_by_equalities(const ExprList& terms, const ExprList& equalities, const ColumnSet& target);

/// Takes out of `terms`, and returns, those that read only `columns` and are not volatile.
ExprList extract_terms_within(ExprList& terms, const ColumnSet& columns);

}  // namespace thresher
