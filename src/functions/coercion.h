#pragma once

#include "functions/scalar_function.h"

namespace thresher {

/// The stored values that a boolean, an integer type or a decimal holds.
struct ExactRange {
  Int128 low;
  Int128 high;

  bool contains(Int128 value) const { return value >= low && value <= high; }
  bool contains(const ExactRange& other) const { return other.low >= low && other.high <= high; }
};
ExactRange exact_range(const LogicalType& type);

/// A decimal itself, or the decimal with the digits of an integer type, up to 38.
LogicalType as_decimal(const LogicalType& type);

inline bool is_string_literal(const Argument& argument) {
  return argument.is_literal && argument.type.id() == TypeId::Varchar;
}
/// Whether the argument takes whatever type is asked of it: NULL, or a string literal.
inline bool is_untyped(const Argument& argument) {
  return argument.type.id() == TypeId::Null || is_string_literal(argument);
}

/// Whether a function whose parameter has this type, not a decimal, takes the argument without a CAST.
bool converts_implicitly(const Argument& argument, const LogicalType& type);

/// The members of a union that a value of the type converts to implicitly, without those that are wider than
/// another.
std::vector<size_t> closest_members(const LogicalType& type, const LogicalType& target);

/// The type in which an operator on two numbers computes; for decimals, some decimal. None unless both
/// are numbers or untyped.
std::optional<LogicalType> operator_type(const Argument& left, const Argument& right);

}  // namespace thresher
