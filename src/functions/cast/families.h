#pragma once

#include "functions/cast.h"

namespace thresher {

/// Deals with a row that does not convert, once the result has been reset.
struct CastFailure {
  bool gives_null;
  /// The time zone of local times, for casts of TIMESTAMPTZ and for error messages.
  TimeZone zone;

  void operator()(const Vector& source, size_t row, Vector& result) const;
};

/// Binds a cast between booleans and numbers.
Cast bind_numeric_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
Cast bind_cast_to_text(const LogicalType& from, TimeZone zone);
/// Binds a cast from an enum to text or another enum, or from text to an enum.
Cast bind_enum_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
Cast bind_cast_to_json(const LogicalType& from, CastFailure failure);
/// Binds a cast from JSON to any type except VARCHAR.
Cast bind_cast_from_json(const LogicalType& to, CastFailure failure);
Cast bind_cast_from_text(const LogicalType& to, CastFailure failure);
/// Binds a cast between a wide decimal and a number, or from text to a wide decimal.
Cast bind_wide_decimal_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
/// Binds a cast between dates, times and timestamps, or between intervals and durations. Returns nothing for
/// other types.
std::optional<Cast> bind_temporal_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
// Each of these three returns nothing unless one side has its type, and there is such a cast.
std::optional<Cast> bind_zoned_time_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
std::optional<Cast> bind_unsigned_huge_cast(const LogicalType& from, const LogicalType& to,
                                            CastFailure failure);
std::optional<Cast> bind_bit_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
Cast bind_cast_to_variant(const LogicalType& from);
/// Binds a cast from a VARIANT to any type except VARCHAR and JSON.
Cast bind_cast_from_variant(const LogicalType& to, CastFailure failure);
/// Binds a cast to a type whose refinement limits its values, from the same type without that.
Cast bind_refining_cast(const LogicalType& to, CastFailure failure);
/// Binds a cast between nested types of one kind, or to a union. Returns nothing for other types.
std::optional<Cast> bind_nested_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);

}  // namespace thresher
