// TIME WITH TIME ZONE. What does not depend on the offset is asked of the TIME on its own clock.

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "functions/cast/child_cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "types/calendar.h"
#include "types/zoned_time.h"

namespace thresher {

namespace {

int64_t moved_time(int64_t stored, int64_t micros) {
  const ZonedTime time = ZonedTime::of(stored);
  return ZonedTime{floor_modulo(time.micros + micros % kMicrosPerDay, kMicrosPerDay), time.offset}.stored();
}

int64_t instant_on(int32_t days, int64_t stored) {
  if (!is_finite_time(days)) return days > 0 ? kInfinity<int64_t> : -kInfinity<int64_t>;
  const ZonedTime time = ZonedTime::of(stored);
  const std::optional<int64_t> instant = make_timestamp(days, time.micros - time.offset_micros());
  if (!instant) fail(ErrorKind::OutOfRange, "The date is too far from today for a timestamp");
  return *instant;
}

int64_t time_at_offset(int64_t offset_micros, int64_t stored) {
  const int64_t offset = offset_micros / kMicrosPerSecond;
  if (std::abs(offset) > ZonedTime::kLargestOffset)
    fail(ErrorKind::OutOfRange, "The offset of a time zone must be less than 16 hours");
  const ZonedTime time = ZonedTime::of(stored);
  return ZonedTime{floor_modulo(time.micros + (offset - time.offset) * kMicrosPerSecond, kMicrosPerDay),
                   static_cast<int32_t>(offset)}
      .stored();
}

bool has_zoned_time(const ScalarFunction& call) {
  return std::ranges::any_of(call.arguments,
                             [](const Argument& each) { return each.type.id() == TypeId::TimeTz; });
}

/// An overload that a string or a NULL alone does not choose.
Overload of_zoned_time(std::vector<LogicalType> parameters, TypeId result, ScalarKernel kernel,
                       bool can_fail = false) {
  return [=](ScalarFunction& call) {
    if (!has_zoned_time(call) || !match_parameters(call, parameters)) return false;
    call.result_type = result;
    call.kernel = kernel;
    call.can_fail = can_fail;
    return true;
  };
}

bool bind_zone_change(ScalarFunction& call) {
  const int64_t now = call.clock.now;
  const ScalarKernel kernel = row_kernel([now](std::string_view zone, int64_t stored) {
    return time_at_offset(TimeZone::named(zone).offset_at(now), stored);
  });
  return of_zoned_time({TypeId::Varchar, TypeId::TimeTz}, TypeId::TimeTz, kernel, true)(call);
}

bool bind_zoned_time_part(ScalarFunction& call) {
  if (call.arguments.empty() || call.arguments.back().type.id() != TypeId::TimeTz) return false;
  std::string part = call.name;
  if (call.arguments.size() == 2 && call.arguments[0].constant &&
      call.arguments[0].type.id() == TypeId::Varchar && !call.arguments[0].constant->is_null())
    part = fold_case(call.arguments[0].constant->as_string());
  if (part != "timezone" && part != "timezone_hour" && part != "timezone_minute") {
    call.arguments.back() = {TypeId::Time};
    return bind_as(call.name, call);
  }
  take_arguments_as_they_are(call);
  call.result_type = TypeId::BigInt;
  call.kernel = [part](std::span<const Vector> arguments, size_t count, Vector& result) {
    const int64_t unit = part == "timezone" ? 1 : part == "timezone_hour" ? 3600 : 60;
    row_kernel([unit](int64_t stored) {
      const int64_t offset = ZonedTime::of(stored).offset;
      return unit == 60 ? offset / 60 % 60 : offset / unit;
    })(arguments.last(1), count, result);
  };
  return true;
}

bool bind_current_time(ScalarFunction& call) {
  Vector time(TypeId::TimeTz);
  const Vector now = Vector::constant(Value::integer(TypeId::TimestampTz, call.clock.now));
  bind_cast(now.type(), time.type(), false, call.clock.zone).kernel({&now, 1}, 1, time);
  call.result_type = TypeId::TimeTz;
  call.kernel = constant_kernel(time.value_at(0));
  return call.arguments.empty();
}

}  // namespace

void add_zoned_time_functions(FunctionTable& table) {
  using enum TypeId;
  using Span = thresher::Interval;
  const auto add_sum = [&](TypeId left, TypeId right, TypeId result, const ScalarKernel& kernel) {
    table.add({"+", "add"}, of_zoned_time({left, right}, result, kernel, result == TimestampTz));
  };
  add_sum(TimeTz, Interval, TimeTz,
          row_kernel([](int64_t time, Span span) { return moved_time(time, span.micros); }));
  add_sum(Interval, TimeTz, TimeTz,
          row_kernel([](Span span, int64_t time) { return moved_time(time, span.micros); }));
  add_sum(Date, TimeTz, TimestampTz, row_kernel(instant_on));
  add_sum(TimeTz, Date, TimestampTz,
          row_kernel([](int64_t time, int32_t days) { return instant_on(days, time); }));
  table.add({"-", "subtract"},
            of_zoned_time({TimeTz, Interval}, TimeTz, row_kernel([](int64_t time, Span span) {
                            return moved_time(time, -(span.micros % kMicrosPerDay));
                          })));
  table.add({"timezone"}, bind_zone_change);
  table.add({"timezone"}, of_zoned_time({Interval, TimeTz}, TimeTz, row_kernel([](Span offset, int64_t time) {
                                          return time_at_offset(offset.micros, time);
                                        }),
                                        true));
  table.add({"date_part", "datepart", "hour", "minute", "second", "millisecond", "microsecond", "nanosecond",
             "epoch", "epoch_ms", "epoch_us", "epoch_ns", "timezone", "timezone_hour", "timezone_minute"},
            [](ScalarFunction& call) {
              return (call.arguments.size() == 1 || call.name.starts_with("date")) &&
                     bind_zoned_time_part(call);
            });
  table.add({"current_time", "get_current_time"}, bind_current_time)
      .doc("", "Its time there, with the zone's offset.", "typeof(get_current_time())",
           "TIME WITH TIME ZONE");
}

}  // namespace thresher
