#include "functions/coercion.h"

#include <algorithm>

#include "functions/cast.h"
#include "types/child_names.h"
#include "types/temporal_types.h"
#include "types/tuple_type.h"

namespace thresher {
namespace {

bool literal_fits(const Argument& argument, const LogicalType& type) {
  if (!argument.is_literal || !argument.type.is_integer() || !argument.constant ||
      argument.constant->is_null())
    return false;
  const Int128 value = argument.constant->as_integer();
  return type.id() == TypeId::UHugeInt ? value >= 0 : type.is_integer() && exact_range(type).contains(value);
}

bool widens(const LogicalType& from, const LogicalType& to) {
  if (from == to) return true;
  if (from.is_integer() && to.is_integer()) return exact_range(to).contains(exact_range(from));
  switch (to.id()) {
    case TypeId::Float: return from.is_integer() || from.is_decimal();
    case TypeId::Double: return from.is_numeric() || from.id() == TypeId::UHugeInt;
    case TypeId::UHugeInt: return from.is_unsigned();
    case TypeId::Timestamp: return from.id() == TypeId::Date || from.id() == TypeId::TimestampNs;
    case TypeId::TimestampNs: return from.id() == TypeId::Date;
    case TypeId::TimestampTz:
      return from.id() == TypeId::Date || from.id() == TypeId::Timestamp ||
             from.id() == TypeId::TimestampTzNs;
    case TypeId::Varchar: return from.id() == TypeId::Enum || from.id() == TypeId::Json;
    case TypeId::Time: return from.id() == TypeId::TimeNs;
    case TypeId::Interval: return is_span(from.id());
    case TypeId::IntervalNs: return from.id() == TypeId::Duration;
    default: return false;
  }
}

/// Keeps every digit after the point even when 38 digits are too few, so that a comparison may raise an
/// error but is never wrong.
LogicalType common_decimal(const LogicalType& left, const LogicalType& right) {
  const int scale = std::max(left.scale(), right.scale());
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  if (left.is_decimal() && right.is_decimal())
    return LogicalType::decimal(std::min(whole + scale, LogicalType::kMaxPrecision), scale);
  return LogicalType::wide_decimal(std::min(whole + scale, LogicalType::kMaxWidePrecision), scale);
}

std::optional<LogicalType> common_number(const LogicalType& a, const LogicalType& b) {
  if (b.id() == TypeId::UHugeInt) return common_number(b, a);
  if (a.id() == TypeId::UHugeInt)
    return b.is_unsigned() ? a
                           : common_number(LogicalType::wide_decimal(LogicalType::kMaxPrecision + 1, 0), b);
  if (b.id() == TypeId::WideDecimal && a.id() != TypeId::WideDecimal) return common_number(b, a);
  if (a.id() == TypeId::WideDecimal) {
    if (b.is_floating()) return TypeId::Double;
    if (b.id() == TypeId::HugeInt)
      return common_decimal(a, LogicalType::wide_decimal(LogicalType::kMaxPrecision + 1, 0));
    if (b.id() == TypeId::WideDecimal) return common_decimal(a, b);
    return b.is_numeric() ? std::optional(common_decimal(a, as_decimal(b))) : std::nullopt;
  }
  if (widens(a, b) || (a.id() == TypeId::Boolean && b.is_integer())) return b;
  if (widens(b, a) || (b.id() == TypeId::Boolean && a.is_integer())) return a;
  if (!a.is_numeric() || !b.is_numeric()) return std::nullopt;
  if (a.is_decimal() || b.is_decimal()) return common_decimal(as_decimal(a), as_decimal(b));
  for (const TypeId type : {TypeId::SmallInt, TypeId::Integer, TypeId::BigInt}) {
    if (widens(a, type) && widens(b, type)) return type;
  }
  return TypeId::HugeInt;
}

/// In the finer unit of two different types.
std::optional<LogicalType> common_temporal(const LogicalType& left, const LogicalType& right) {
  const TypeId a = left.id();
  const TypeId b = right.id();
  const bool in_nanos = is_in_nanos(a) || is_in_nanos(b) || left.scale() == 9 || right.scale() == 9;
  if (is_time(a) && is_time(b)) return TypeId::TimeNs;
  if (a == TypeId::Duration && b == TypeId::Duration) return left.scale() > right.scale() ? left : right;
  if (is_span(a) && is_span(b)) return in_nanos ? TypeId::IntervalNs : TypeId::Interval;
  if ((a != TypeId::Date && !is_timestamp(a)) || (b != TypeId::Date && !is_timestamp(b))) return std::nullopt;
  if (is_zoned(a) || is_zoned(b)) return in_nanos ? TypeId::TimestampTzNs : TypeId::TimestampTz;
  return in_nanos ? TypeId::TimestampNs : TypeId::Timestamp;
}

/// Children are matched by position if they have no names or the same ones. Otherwise the result has those of
/// both.
std::optional<LogicalType> common_nested(const LogicalType& a, const LogicalType& b) {
  if (a.id() != b.id()) {
    if (a.id() == TypeId::Union && closest_members(b, a).size() == 1) return a;
    if (b.id() == TypeId::Union && closest_members(a, b).size() == 1) return b;
    return std::nullopt;
  }
  const bool by_position = is_tuple_type(a) || is_tuple_type(b) ||
                           std::ranges::equal(a.children(), b.children(), {}, &Field::name, &Field::name);
  if (by_position && a.children().size() != b.children().size()) return std::nullopt;
  const auto is_in_b = [&](const Field& child) { return find_child(b, child.name).has_value(); };
  // A union that has every member of the other keeps its order, which is also that of its values.
  const bool b_leads =
      is_tuple_type(a) || (a.id() == TypeId::Union && b.children().size() > a.children().size() &&
                           std::ranges::all_of(a.children(), is_in_b));
  const LogicalType& leader = b_leads ? b : a;
  std::vector<Field> children(leader.children().begin(), leader.children().end());
  size_t position = 0;
  for (const Field& child : (b_leads ? a : b).children()) {
    const std::optional<size_t> match = by_position ? position++ : find_child(leader, child.name);
    if (!match) {
      children.push_back(child);
    } else if (const auto type = common_type({children[*match].type}, {child.type})) {
      children[*match].type = *type;
    } else {
      return std::nullopt;
    }
  }
  return leader.with_children(std::move(children));
}

/// Whether the value of a union's member can be made from the type without a CAST.
bool fits_member(const LogicalType& type, const LogicalType& member) {
  return common_type({type}, {member}) == member ||
         (member.is_decimal() && (type.is_decimal() || type.is_integer()));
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
  if (left.type == right.type || right.type.id() == TypeId::Null) return left.type;
  if (left.type.id() == TypeId::Null) return right.type;
  LogicalType a = left.type.plain();
  LogicalType b = right.type.plain();
  if (a == b) return b;
  if (a.id() == TypeId::Variant || b.id() == TypeId::Variant) return TypeId::Variant;
  // An enum's order is its own, so it meets any other text as text.
  if ((a.id() == TypeId::Enum || b.id() == TypeId::Enum) && widens(a, TypeId::Varchar) &&
      widens(b, TypeId::Varchar))
    return TypeId::Varchar;
  if (a.id() == TypeId::Json || b.id() == TypeId::Json) return TypeId::Json;
  if (is_untyped(left)) return b;
  if (is_untyped(right)) return a;
  if (!right.is_literal && literal_fits(left, b)) return b;
  if (!left.is_literal && literal_fits(right, a)) return a;
  if (a.is_nested() || b.is_nested()) return common_nested(a, b);
  if (const auto temporal = common_temporal(a, b)) return temporal;
  return common_number(a, b);
}

std::optional<LogicalType> common_type(std::span<const Argument> arguments) {
  // The most adaptable arguments come last, so that they meet the type that the others have in common.
  const auto adaptability = [](const Argument& argument) {
    return !argument.is_literal ? 0 : argument.type.is_integer() ? 1 : 2;
  };
  LogicalType common;
  for (const int round : {0, 1, 2}) {
    for (const Argument& argument : arguments) {
      if (adaptability(argument) != round) continue;
      const auto type = common_type({common}, argument);
      if (!type) return std::nullopt;
      common = *type;
    }
  }
  return common;
}

std::vector<size_t> closest_members(const LogicalType& type, const LogicalType& target) {
  const LogicalType source = type.plain();
  const LogicalType plain_target = target.plain();
  const std::span<const Field> members = plain_target.children();
  std::vector<size_t> exact;
  std::vector<size_t> fitting;
  for (size_t member = 0; member < members.size(); ++member) {
    if (members[member].type == source) exact.push_back(member);
    if (fits_member(source, members[member].type)) fitting.push_back(member);
  }
  if (!exact.empty()) return exact;
  std::vector<size_t> closest;
  std::ranges::copy_if(fitting, std::back_inserter(closest), [&](size_t member) {
    const LogicalType& wide = members[member].type;
    return std::ranges::none_of(fitting, [&](size_t other) {
      return fits_member(members[other].type, wide) && !fits_member(wide, members[other].type);
    });
  });
  return closest;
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
