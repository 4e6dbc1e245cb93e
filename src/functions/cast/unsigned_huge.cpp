#include <cmath>

#include "functions/cast/child_cast.h"
#include "functions/cast/kernel.h"
#include "types/text_parse.h"
#include "types/unsigned_huge.h"
#include "types/wide_decimal.h"

namespace thresher {

namespace {

std::optional<Int128> stored_if_unsigned(Int256 number) {
  if (number < 0 || number > Int256{~UInt128{0}}) return std::nullopt;
  return stored_of_unsigned(static_cast<UInt128>(number));
}

/// Exact numbers pass through this type, which has room for both signs.
LogicalType whole_digits() { return LogicalType::wide_decimal(LogicalType::kMaxWidePrecision, 0); }

std::optional<Cast> cast_to_unsigned_huge(const LogicalType& from, CastFailure failure) {
  const auto through = [&](const LogicalType& middle, const Cast& last) {
    return chain_casts(bind_cast(from, middle, failure.gives_null), middle, {last, TypeId::UHugeInt});
  };
  if (from.id() == TypeId::Varchar) {
    return fallible_cast<std::string_view>(failure, [](std::string_view text) {
      const std::optional<Int128> small = parse_integer(text);
      const std::optional<Int256> number = small ? Int256{*small} : parse_wide_exact(text, 0);
      return number ? stored_if_unsigned(*number) : std::nullopt;
    });
  }
  if (from.is_floating()) {
    return through(TypeId::Double, fallible_cast<double>(failure, [](double value) {
                     const double whole = std::nearbyint(value);
                     return whole >= 0 && whole < 0x1p128
                                ? std::optional(stored_of_unsigned(static_cast<UInt128>(whole)))
                                : std::nullopt;
                   }));
  }
  if (from.id() == TypeId::WideDecimal) {
    return through(whole_digits(), fallible_cast<std::string_view>(failure, [](std::string_view digits) {
                     return stored_if_unsigned(wide_decimal_digits(digits));
                   }));
  }
  if (!from.is_numeric() && from.id() != TypeId::Boolean) return std::nullopt;
  return through(TypeId::HugeInt, fallible_cast<Int128>(failure, [](Int128 number) {
                   return number >= 0 ? std::optional(stored_of_unsigned(number)) : std::nullopt;
                 }));
}

}  // namespace

std::optional<Cast> bind_unsigned_huge_cast(const LogicalType& from, const LogicalType& to,
                                            CastFailure failure) {
  if (to.id() == TypeId::UHugeInt) return cast_to_unsigned_huge(from, failure);
  if (from.id() != TypeId::UHugeInt) return std::nullopt;
  const auto through = [&](const Cast& first, const LogicalType& middle) {
    return chain_casts(first, middle, {middle, to, failure});
  };
  if (to.is_floating() || to.id() == TypeId::Boolean)
    return through(
        {row_kernel([](Int128 stored) { return static_cast<double>(unsigned_of_stored(stored)); })},
        TypeId::Double);
  if (to.id() == TypeId::WideDecimal) {
    return through({row_kernel([](Int128 stored) {
                     return std::string(WideDecimalBytes(Int256{unsigned_of_stored(stored)}).text());
                   })},
                   whole_digits());
  }
  if (!to.is_numeric()) return std::nullopt;
  return through(
      fallible_cast<Int128>(
          failure,
          [](Int128 stored) { return stored < 0 ? std::optional(stored ^ kInt128Min) : std::nullopt; }),
      TypeId::HugeInt);
}

}  // namespace thresher
