#pragma once

#include "binder/coercion.h"

namespace thresher {

/// VARCHAR with the collation that a name such as "nocase" or "nocase.noaccent" stands for.
LogicalType collated_text(std::string_view name);

/// The collation that some of the operands have, as a VARCHAR with it. Raises if they have different ones.
std::optional<LogicalType> collation_among(std::span<const Operand> operands);

/// Binds a call of a scalar function, if collations or VARIANTs among its operands change what it does. Text
/// that it searches is searched by their rule, and text that it makes has their collation. Otherwise null.
ExprPtr call_by_keys(std::string_view name, std::span<const Operand> operands);

}  // namespace thresher
