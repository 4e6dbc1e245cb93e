// The time zone is UTC, so a timestamp means the same with and without one.

#include "functions/cast_kernel.h"
#include "functions/numeric_dispatch.h"
#include "types/calendar.h"

namespace thresher {
namespace {

bool is_timestamp(TypeId type) { return type >= TypeId::Timestamp && type <= TypeId::TimestampTz; }
int64_t ticks_per_micro(TypeId type) { return type == TypeId::TimestampNs ? 1000 : 1; }

template <typename To, typename From>
To same_infinity(From value) {
  return value > 0 ? kInfinity<To> : -kInfinity<To>;
}

template <typename From>
Cast multiplying_cast(int64_t factor, CastFailure failure) {
  return fallible_cast<From>(failure, [factor](From value) {
    return is_finite_time(value) ? finite_ticks(Int128{value} * factor) : same_infinity<int64_t>(value);
  });
}

template <int64_t kTicksPerDay>
Cast timestamp_to_date() {
  return {row_kernel([](int64_t ticks) {
    return is_finite_time(ticks) ? static_cast<int32_t>(floor_divide(ticks, kTicksPerDay))
                                 : same_infinity<int32_t>(ticks);
  })};
}

}  // namespace

std::optional<Cast> bind_temporal_cast(TypeId from, TypeId to, CastFailure failure) {
  if (from == TypeId::Date && is_timestamp(to)) {
    return multiplying_cast<int32_t>(kMicrosPerDay * ticks_per_micro(to), failure);
  }
  if (!is_timestamp(from)) return std::nullopt;
  const bool from_nanos = from == TypeId::TimestampNs;
  if (to == TypeId::Date) {
    return from_nanos ? timestamp_to_date<kMicrosPerDay * 1000>() : timestamp_to_date<kMicrosPerDay>();
  }
  if (to == TypeId::Time) {
    return fallible_cast<int64_t>(failure, [per_micro = ticks_per_micro(from)](int64_t ticks) {
      const int64_t micros = floor_modulo(floor_divide(ticks, per_micro), kMicrosPerDay);
      return is_finite_time(ticks) ? std::optional(micros) : std::nullopt;
    });
  }
  if (!is_timestamp(to)) return std::nullopt;
  if (to == TypeId::TimestampNs) return multiplying_cast<int64_t>(1000, failure);
  if (!from_nanos) return Cast{row_kernel([](int64_t micros) { return micros; })};
  return Cast{row_kernel(
      [](int64_t nanos) { return is_finite_time(nanos) ? divide_rounding<int64_t>(nanos, 1000) : nanos; })};
}

}  // namespace thresher
