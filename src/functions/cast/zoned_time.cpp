#include "types/zoned_time.h"
#include "functions/cast/child_cast.h"
#include "functions/cast/kernel.h"
#include "functions/statement_clock.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/text_parse.h"

namespace thresher {

std::optional<Cast> bind_zoned_time_cast(const LogicalType& from, const LogicalType& to,
                                         CastFailure failure) {
  if (from.id() == TypeId::TimeTz && is_time(to.id())) {
    return chain_casts({row_kernel([](int64_t stored) { return ZonedTime::of(stored).micros; })},
                       TypeId::Time, {TypeId::Time, to, failure});
  }
  if (to.id() != TypeId::TimeTz) return std::nullopt;
  // A time without a date has the offset that the zone has now.
  const auto offset =
      static_cast<int32_t>(failure.zone.offset_at(StatementClock::current().now) / kMicrosPerSecond);
  if (from.id() == TypeId::Varchar)
    return fallible_cast<std::string_view>(
        failure, [offset](std::string_view text) { return parse_zoned_time(text, offset); });
  if (is_time(from.id())) {
    return chain_casts(
        bind_cast(from, TypeId::Time), TypeId::Time,
        {{row_kernel([offset](int64_t micros) { return ZonedTime{micros, offset}.stored(); })}, to});
  }
  if (!is_timestamp(from.id())) return std::nullopt;
  const TypeId in_micros = is_zoned(from.id()) ? TypeId::TimestampTz : TypeId::Timestamp;
  const Cast of_micros = fallible_cast<int64_t>(
      failure,
      [zone = is_zoned(from.id()) ? failure.zone : TimeZone()](int64_t micros) -> std::optional<int64_t> {
        if (!is_finite_time(micros)) return std::nullopt;
        const int64_t ahead = zone.offset_at(micros);
        return ZonedTime{floor_modulo(floor_modulo(micros, kMicrosPerDay) + ahead, kMicrosPerDay),
                         static_cast<int32_t>(ahead / kMicrosPerSecond)}
            .stored();
      });
  return chain_casts(bind_cast(from, in_micros), in_micros, {of_micros, to});
}

}  // namespace thresher
