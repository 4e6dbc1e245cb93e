#pragma once

#include <optional>

#include "expr/analysis.h"

namespace thresher {

/// A comparison of something from one input of a join with something from the other.
struct SidedComparison {
  ExprPtr first;
  Comparison comparison;
  ExprPtr second;

  bool is_equality() const {
    return comparison == Comparison::Equal || comparison == Comparison::NotDistinct;
  }
};

/// The term with, as its first operand, the one that reads only `first_side`, if the other reads none of it
/// and each reads some column.
std::optional<SidedComparison> as_sided_comparison(const Expr& term, const ColumnSet& first_side);

}  // namespace thresher
