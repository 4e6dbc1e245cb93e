#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "expr/expression.h"
#include "functions/scalar_function.h"

namespace thresher {

/// A bound expression whose type may still give way to the one that its use needs.
struct Operand {
  ExprPtr expr;
  /// Whether it is an integer or string literal.
  bool is_literal = false;
  /// If it is a named argument.
  std::string name;

  Argument argument() const;
};

/// A cast, computed now if the operand is a constant that converts.
ExprPtr convert(const ExprPtr& expr, const LogicalType& type, bool null_on_failure = false);

/// A call of a scalar function, computed now if its operands are constants that raise no error.
ExprPtr call_scalar(std::string_view name, std::span<const Operand> operands);

/// The type that all the operands convert to implicitly, with an Arrow form only if they all have that one.
/// Failing that it is `fallback`, or else a Binder error that names the `construct`.
LogicalType unified_type(std::span<const Operand> operands, std::string_view construct,
                         std::optional<LogicalType> fallback = std::nullopt);
/// The operands in their unified type.
ExprList unify(std::span<const Operand> operands, std::string_view construct);

/// The type in which the operands are compared: their unified one, in the Arrow form of the only operand that
/// is not a constant, so that a scan still sees a bare column.
LogicalType comparison_type(std::span<const Operand> operands, std::string_view construct,
                            std::optional<LogicalType> fallback = std::nullopt);

/// Compares in the unified type. An equality also converts text to the other side's type.
ExprPtr compare(Comparison comparison, const Operand& left, const Operand& right);

}  // namespace thresher
