#pragma once

#include <string_view>

#include "binder/coercion.h"

namespace thresher {

/// `+` joins strings too, `//` rounds down, and `%` has the sign of the divisor. The last two repeat their
/// operands.
ExprPtr call_python_operator(std::string_view symbol, const Operand& left, const Operand& right);

}  // namespace thresher
