// Dates, times and timestamps from their fields, and from one zone to another.

#include <cmath>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "functions/time/zoned.h"
#include "types/calendar.h"

namespace thresher {

namespace {

int32_t date_of(int64_t year, int64_t month, int64_t day) {
  if (const auto days = checked_days_from_civil(year, month, day)) return *days;
  fail(ErrorKind::Conversion, "There is no date {}-{}-{}", year, month, day);
}

int64_t time_of(int64_t hour, int64_t minute, double seconds) {
  if (hour >= 0 && hour <= 24 && minute >= 0 && minute < 60 && seconds >= 0 && seconds < 61) {
    const int64_t micros =
        hour * kMicrosPerHour + minute * kMicrosPerMinute + std::llround(seconds * kMicrosPerSecond);
    if (micros <= kMicrosPerDay) return micros;
  }
  fail(ErrorKind::Conversion, "There is no time {}:{}:{}", hour, minute, seconds);
}

ScalarKernel timestamp_kernel(TimeZone zone) {
  return row_kernel(
      [zone](int64_t year, int64_t month, int64_t day, int64_t hour, int64_t minute, double seconds) {
        const auto local = make_timestamp(date_of(year, month, day), time_of(hour, minute, seconds));
        if (!local) fail(ErrorKind::Conversion, "The year {} is outside the range of timestamps", year);
        return instant_of(*local, zone);
      });
}

bool bind_zoned_timestamp(ScalarFunction& call) {
  std::vector<LogicalType> parameters(5, TypeId::BigInt);
  parameters.emplace_back(TypeId::Double);
  call.result_type = TypeId::TimestampTz;
  call.can_fail = true;
  call.kernel = timestamp_kernel(call.clock.zone);
  if (match_parameters(call, parameters)) return true;
  parameters.emplace_back(TypeId::Varchar);
  if (!match_parameters(call, parameters)) return false;
  compile_argument(call, 6, [](std::string_view zone) { return timestamp_kernel(TimeZone::named(zone)); });
  return true;
}

bool bind_at_time_zone(ScalarFunction& call) {
  if (!match_timestamps(call, {TypeId::Varchar, TypeId::Timestamp})) return false;
  const bool is_local = call.parameter_types[1].id() == TypeId::Timestamp;
  call.result_type = is_local ? TypeId::TimestampTz : TypeId::Timestamp;
  call.can_fail = true;
  compile_argument(call, 0, [shift = is_local ? instant_of : local_time_of](std::string_view name) {
    return row_kernel([shift, zone = TimeZone::named(name)](int64_t micros) { return shift(micros, zone); });
  });
  return true;
}

}  // namespace

void add_temporal_constructors(FunctionTable& table) {
  using enum TypeId;
  table.add({"make_date"}, {Integer}, Date, row_kernel([](int32_t days) {
              if (const auto date = finite_days(days)) return *date;
              fail(ErrorKind::Conversion, "{} days are outside the range of dates", days);
            }),
            Failure::Possible);
  table.add({"make_date"}, {BigInt, BigInt, BigInt}, Date, row_kernel(date_of), Failure::Possible)
      .doc("year, month, day", "A date; also from the days since 1970.", "make_date(2024, 3, 9)",
           "2024-03-09");
  table.add({"make_time"}, {BigInt, BigInt, Double}, Time, row_kernel(time_of), Failure::Possible)
      .doc("hour, minute, seconds", "A time.", "make_time(10, 40, 1.5)", "10:40:01.5");
  table
      .add({"make_timestamp"}, {BigInt, BigInt, BigInt, BigInt, BigInt, Double}, Timestamp,
           timestamp_kernel({}), Failure::Possible)
      .doc("year, month, day, hour, minute, seconds", "A timestamp; also from the microseconds since 1970.",
           "make_timestamp(2024, 3, 9, 10, 40, 0)", "2024-03-09 10:40:00");
  table.add({"make_timestamptz"}, bind_zoned_timestamp)
      .doc("year, month, day, hour, minute, seconds [, zone]",
           "The instant at which a zone's clocks show that.",
           "make_timestamptz(2024, 3, 9, 10, 40, 0, 'Asia/Tokyo')", "2024-03-09 01:40:00+00");
  table.add({"timezone"}, bind_at_time_zone)
      .doc("zone, moment",
           "The local time of an instant, or the instant of a local time; also `moment AT TIME ZONE zone`.",
           "timezone('Asia/Tokyo', TIMESTAMPTZ '2024-03-09 00:00:00+00')", "2024-03-09 09:00:00");
}

}  // namespace thresher
