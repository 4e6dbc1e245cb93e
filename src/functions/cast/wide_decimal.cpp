// Casts between decimals of over 38 digits and other numbers.

#include <cmath>

#include "functions/cast/kernel.h"
#include "functions/coercion.h"
#include "functions/numeric_dispatch.h"
#include "types/text_parse.h"
#include "types/value_text.h"
#include "types/wide_decimal.h"

namespace thresher {
namespace {

/// With another scale, rounded half away from zero; none past 76 digits.
std::optional<Int256> rescaled(Int256 digits, int from_scale, int to_scale) {
  if (to_scale <= from_scale) return divide_rounding(digits, kWidePowersOfTen[from_scale - to_scale]);
  const int added = to_scale - from_scale;
  if (!has_digits(digits, LogicalType::kMaxWidePrecision - added)) return std::nullopt;
  return digits * kWidePowersOfTen[added];
}

std::optional<std::string> stored(std::optional<Int256> digits, const LogicalType& type) {
  if (!digits || !has_digits(*digits, type.precision())) return std::nullopt;
  return std::string(WideDecimalBytes(*digits).text());
}

Cast cast_to_wide(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  if (from.is_floating()) {
    // Through the shortest text that names the number, so that 0.1 does not gain digits.
    return dispatch_floating(from, [&]<typename T>() {
      return fallible_cast<T>(failure, [=](T value) {
        std::string text;
        append_floating_text(from, value, text);
        return stored(parse_wide_exact(text, to.scale()), to);
      });
    });
  }
  if (from.id() == TypeId::Varchar) {
    return fallible_cast<std::string_view>(
        failure, [to](std::string_view text) { return stored(parse_wide_exact(text, to.scale()), to); });
  }
  if (from.id() == TypeId::WideDecimal) {
    return fallible_cast<std::string_view>(failure, [=](std::string_view bytes) {
      return stored(rescaled(wide_decimal_digits(bytes), from.scale(), to.scale()), to);
    });
  }
  return dispatch_integer(from, [&]<typename T>() {
    return fallible_cast<T>(failure,
                            [=](T value) { return stored(rescaled(value, from.scale(), to.scale()), to); });
  });
}

Cast cast_from_wide(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  if (to.id() == TypeId::Boolean)
    return {row_kernel([](std::string_view bytes) { return wide_decimal_digits(bytes) != 0; })};
  if (to.is_floating()) {
    // Through text, which is rounded once.
    return dispatch_floating(to, [&]<typename T>() {
      return fallible_cast<std::string_view>(failure, [from](std::string_view bytes) {
        std::string text;
        append_wide_decimal_text(from, bytes, text);
        const auto value = std::is_same_v<T, float> ? std::optional<T>(parse_float(text))
                                                    : std::optional<T>(parse_double(text));
        return value && std::isfinite(*value) ? value : std::nullopt;
      });
    });
  }
  return dispatch_integer(to, [&]<typename T>() {
    return fallible_cast<std::string_view>(failure, [=, range = exact_range(to)](std::string_view bytes) {
      const auto digits = rescaled(wide_decimal_digits(bytes), from.scale(), to.scale());
      return digits && *digits >= range.low && *digits <= range.high ? std::optional(static_cast<T>(*digits))
                                                                     : std::nullopt;
    });
  });
}

}  // namespace

Cast bind_wide_decimal_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  return to.id() == TypeId::WideDecimal ? cast_to_wide(from, to, failure) : cast_from_wide(from, to, failure);
}

}  // namespace thresher
