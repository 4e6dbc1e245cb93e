#pragma once

#include <span>
#include <string_view>

#include "binder/coercion.h"

namespace thresher {

/// Whether the bound expression has each operand several times.
inline bool repeats_operands(std::string_view symbol) { return symbol == "//" || symbol == "%"; }

/// The operators of DataFrames whose meaning depends on types: `+` joins strings too, `//` rounds down, `%`
/// has the sign of the divisor, and `&`, `|`, `^` and `~` are bitwise on integers and otherwise logical.
ExprPtr call_python_operator(std::string_view symbol, std::span<const Operand> operands);

}  // namespace thresher
