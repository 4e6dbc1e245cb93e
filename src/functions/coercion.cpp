#include "functions/coercion.h"

#include <algorithm>

#include "functions/cast.h"

namespace thresher {
namespace {

bool literal_fits(const Argument& argument, const LogicalType& type) {
  return argument.is_literal && argument.type.is_integer() && type.is_integer() && argument.constant &&
         !argument.constant->is_null() && exact_range(type).contains(argument.constant->as_integer());
}

bool widens(const LogicalType& from, const LogicalType& to) {
  if (from == to) return true;
  if (from.is_integer() && to.is_integer()) return exact_range(to).contains(exact_range(from));
  switch (to.id()) {
    case TypeId::Float: return from.is_integer() || from.is_decimal();
    case TypeId::Double: return from.is_numeric();
    case TypeId::Timestamp: return from.id() == TypeId::Date || from.id() == TypeId::TimestampNs;
    case TypeId::TimestampNs: return from.id() == TypeId::Date;
    case TypeId::TimestampTz: return from.id() == TypeId::Date || from.id() == TypeId::Timestamp;
    default: return false;
  }
}

/// Keeps every digit after the point even when 38 digits are too few, so that a comparison may raise an
/// error but is never wrong.
LogicalType common_decimal(const LogicalType& left, const LogicalType& right) {
  const int scale = std::max(left.scale(), right.scale());
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  return LogicalType::decimal(std::min(whole + scale, LogicalType::kMaxPrecision), scale);
}

}  // namespace

ExactRange exact_range(const LogicalType& type) {
  if (type.id() == TypeId::Boolean) return {0, 1};
  if (type.is_decimal()) return {1 - kPowersOfTen[type.precision()], kPowersOfTen[type.precision()] - 1};
  const Int128 signed_high = kInt128Max >> (128 - 8 * type.width());
  return type.is_unsigned() ? ExactRange{0, 2 * signed_high + 1} : ExactRange{-signed_high - 1, signed_high};
}

LogicalType as_decimal(const LogicalType& type) {
  if (type.is_decimal()) return type;
  const Int128 high = exact_range(type).high;
  int digits = 1;
  while (digits < LogicalType::kMaxPrecision && high >= kPowersOfTen[digits]) ++digits;
  return LogicalType::decimal(digits, 0);
}

bool converts_implicitly(const Argument& argument, const LogicalType& type) {
  return is_untyped(argument) || literal_fits(argument, type) || widens(argument.type, type);
}

std::optional<LogicalType> common_type(const Argument& left, const Argument& right) {
  const LogicalType& a = left.type;
  const LogicalType& b = right.type;
  if (a == b || b.id() == TypeId::Null) return a;
  if (is_untyped(left)) return b;
  if (is_untyped(right)) return a;
  if (!right.is_literal && literal_fits(left, b)) return b;
  if (!left.is_literal && literal_fits(right, a)) return a;
  const auto pair_is = [&](TypeId one, TypeId other) {
    return (a.id() == one && b.id() == other) || (a.id() == other && b.id() == one);
  };
  if (pair_is(TypeId::Timestamp, TypeId::TimestampNs)) return TypeId::TimestampNs;
  if (widens(a, b) || (a.id() == TypeId::Boolean && b.is_integer())) return b;
  if (widens(b, a) || (b.id() == TypeId::Boolean && a.is_integer())) return a;
  if (!a.is_numeric() || !b.is_numeric()) return std::nullopt;
  if (a.is_decimal() || b.is_decimal()) return common_decimal(as_decimal(a), as_decimal(b));
  for (const TypeId type : {TypeId::SmallInt, TypeId::Integer, TypeId::BigInt}) {
    if (widens(a, type) && widens(b, type)) return type;
  }
  return TypeId::HugeInt;
}

std::optional<LogicalType> operator_type(const Argument& left, const Argument& right) {
  const auto type = common_type(left, right);
  if (!type || left.type.id() == TypeId::Boolean || right.type.id() == TypeId::Boolean) return std::nullopt;
  if (type->id() == TypeId::Null) return TypeId::BigInt;
  if (!type->is_numeric()) return std::nullopt;
  if (type->is_decimal() && (is_string_literal(left) || is_string_literal(right))) return TypeId::Double;
  const bool mixes_signs = type->is_integer() && *type != left.type && *type != right.type;
  return mixes_signs && type->width() < sizeof(int64_t) ? TypeId::BigInt : *type;
}

}  // namespace thresher
