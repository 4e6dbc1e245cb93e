#pragma once

#include "expr/expression.h"

namespace thresher {

/// The value of an expression without columns. Raises what evaluating it raises.
Value evaluate_constant(const ExprPtr& expr);

/// An equivalent expression with its constant parts computed and its logic simplified. A part that
/// would raise is left alone: it may never be reached.
ExprPtr fold_expression(const ExprPtr& expr);

}  // namespace thresher
