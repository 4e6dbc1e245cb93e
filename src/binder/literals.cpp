#include "binder/literals.h"

#include <cstdint>
#include <limits>
#include <optional>

#include "functions/cast.h"
#include "types/text_parse.h"

namespace thresher {
namespace {

/// Of a number without an exponent.
std::optional<Value> exact_number(std::string_view text) {
  const int sign = text.starts_with('-') ? -1 : 1;
  Int128 unscaled = 0;
  int digits = 0;
  std::optional<int> integer_digits;
  for (const char c : text.substr(sign < 0 ? 1 : 0)) {
    if (c == '.') {
      integer_digits = digits;
      continue;
    }
    if (c < '0' || c > '9' || unscaled > kInt128Max / 10 || unscaled < kInt128Min / 10 ||
        __builtin_add_overflow(unscaled * 10, sign * (c - '0'), &unscaled)) {
      return std::nullopt;
    }
    ++digits;
  }
  if (integer_digits) {
    if (digits > LogicalType::kMaxPrecision) return std::nullopt;
    return Value::integer(LogicalType::decimal(digits, digits - *integer_digits), unscaled);
  }
  constexpr Int128 kLargestInteger = std::numeric_limits<int32_t>::max();
  if (unscaled >= -kLargestInteger && unscaled <= kLargestInteger) {
    return Value::integer(TypeId::Integer, unscaled);
  }
  return Value::integer(unscaled == static_cast<int64_t>(unscaled) ? TypeId::BigInt : TypeId::HugeInt,
                        unscaled);
}

Value number_value(std::string text) {
  std::erase(text, '_');
  std::optional<Value> exact = exact_number(text);
  if (!exact && text.find_first_not_of("0123456789") == text.npos) {
    if (const std::optional<Int256> whole = parse_wide_exact(text, 0); whole && *whole <= Int256{~UInt128{0}})
      exact = cast_value(Value::string(text), TypeId::UHugeInt);
  }
  return exact ? std::move(*exact) : cast_value(Value::string(std::move(text)), TypeId::Double);
}

}  // namespace

Value literal_value(const syntax::Literal& literal) {
  switch (literal.kind) {
    case syntax::Literal::Kind::Null: return {};
    case syntax::Literal::Kind::Boolean: return Value::boolean(literal.text == "true");
    case syntax::Literal::Kind::Number: return number_value(literal.text);
    case syntax::Literal::Kind::String: return Value::string(literal.text);
  }
  __builtin_unreachable();
}

}  // namespace thresher
