#pragma once

#include "functions/cast.h"

namespace thresher {

/// Deals with a row that does not convert, once the result has been reset.
struct CastFailure {
  bool gives_null;
  /// Where local times are, for the casts of TIMESTAMPTZ and for messages.
  TimeZone zone;

  void operator()(const Vector& source, size_t row, Vector& result) const;
};

/// Between booleans and numbers.
Cast bind_numeric_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
Cast bind_cast_to_text(const LogicalType& from, TimeZone zone);
/// From an enum to text or another enum, or from text to an enum.
Cast bind_enum_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
Cast bind_cast_to_json(const LogicalType& from, CastFailure failure);
/// To any type but VARCHAR.
Cast bind_cast_from_json(const LogicalType& to, CastFailure failure);
Cast bind_cast_from_text(const LogicalType& to, CastFailure failure);
/// Between a wide decimal and a number, or from text.
Cast bind_wide_decimal_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
/// Between dates, times and timestamps, or intervals and durations; none for other types.
std::optional<Cast> bind_temporal_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);
/// Between nested types of one kind, or to a union; none for other types.
std::optional<Cast> bind_nested_cast(const LogicalType& from, const LogicalType& to, CastFailure failure);

}  // namespace thresher
