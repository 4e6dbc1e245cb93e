// Operators on dates, times, timestamps and intervals, and the functions that make them from numbers.

#include <array>
#include <cmath>

#include "base/error.h"
#include "functions/batch_kernel.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "functions/shortcuts.h"
#include "functions/time/zoned.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/time_unit.h"
#include "types/value_text.h"

namespace thresher {
namespace {

[[noreturn]] void fail_overflow(const Value& left, std::string_view symbol, const Value& right) {
  fail(ErrorKind::OutOfRange, "Overflow in {} {} {}: the result is out of range", value_text(left), symbol,
       value_text(right));
}

std::string_view sign_symbol(int sign) { return sign > 0 ? "+" : "-"; }

int32_t shift_date(int32_t date, int sign, int32_t days) {
  if (!is_finite_time(date)) return date;
  if (const auto shifted = finite_days(date + int64_t{sign} * days)) return *shifted;
  fail_overflow(Value::integer(TypeId::Date, date), sign_symbol(sign), Value::integer(TypeId::Integer, days));
}

std::optional<Interval> combine(Interval left, int sign, Interval right) {
  return make_interval(left.months + Int128{sign} * right.months, left.days + Int128{sign} * right.days,
                       left.micros + Int128{sign} * right.micros);
}

/// `nanos` are added to the interval, for a type that counts them.
int64_t shift_timestamp(TypeId type, int64_t ticks, int sign, Interval interval, TimeZone zone = {},
                        int64_t nanos = 0) {
  if (!is_finite_time(ticks)) return ticks;
  const int64_t per_micro = is_in_nanos(type) ? 1000 : 1;
  const auto step = combine({}, sign, interval);
  const auto micros = step ? add_interval(floor_divide(ticks, per_micro), *step, zone) : std::nullopt;
  if (micros) {
    if (const auto shifted =
            finite_ticks(Int128{*micros} * per_micro + floor_modulo(ticks, per_micro) + sign * nanos)) {
      return *shifted;
    }
  }
  fail_overflow(Value::integer(type, ticks), sign_symbol(sign), Value::interval(interval));
}

int64_t shift_time(int64_t time, int sign, Interval interval) {
  return floor_modulo(time % kMicrosPerDay + sign * (interval.micros % kMicrosPerDay), kMicrosPerDay);
}

Interval shift_interval(Interval left, int sign, Interval right) {
  if (const auto result = combine(left, sign, right)) return *result;
  fail_overflow(Value::interval(left), sign_symbol(sign), Value::interval(right));
}

int64_t at_time(int32_t date, int64_t time) {
  if (!is_finite_time(date)) return date > 0 ? kInfinity<int64_t> : -kInfinity<int64_t>;
  if (const auto timestamp = make_timestamp(date, time)) return *timestamp;
  fail_overflow(Value::integer(TypeId::Date, date), "+", Value::integer(TypeId::Time, time));
}

/// Whole days on the zone's calendar, and then the time that is left.
Interval time_between(int64_t left, int64_t right, TimeZone zone) {
  int64_t micros = 0;
  if (!is_finite_time(left) || !is_finite_time(right) || __builtin_sub_overflow(left, right, &micros)) {
    fail_overflow(Value::integer(TypeId::Timestamp, left), "-", Value::integer(TypeId::Timestamp, right));
  }
  if (zone.is_utc()) return {0, static_cast<int32_t>(micros / kMicrosPerDay), micros % kMicrosPerDay};
  const int64_t earlier = std::min(left, right);
  const int64_t later = std::max(left, right);
  auto days = static_cast<int32_t>((Int128{local_time_of(later, zone)} - local_time_of(earlier, zone)) /
                                   kMicrosPerDay);
  const auto rest_after_days = [&] {
    return later - shift_timestamp(TypeId::TimestampTz, earlier, 1, {0, days, 0}, zone);
  };
  if (rest_after_days() < 0) --days;
  const int sign = micros < 0 ? -1 : 1;
  return {0, sign * days, sign * rest_after_days()};
}

/// From fields that need not be whole. Fractions of months spill into days, and those of days into time.
std::optional<Interval> spill_fractions(double months, double days, double micros) {
  if (!(std::abs(months) + std::abs(days) + std::abs(micros) < 0x1p64)) return std::nullopt;
  const auto to_six_places = [](double value) { return std::nearbyint(value * 1e6) / 1e6; };
  const double month_days = to_six_places((months - std::trunc(months)) * 30);
  const double seconds =
      to_six_places((days - std::trunc(days) + month_days - std::trunc(month_days)) * 86'400);
  const double whole_days = std::trunc(seconds / 86'400);
  return make_interval(static_cast<Int128>(months),
                       static_cast<Int128>(std::trunc(days) + std::trunc(month_days) + whole_days),
                       static_cast<Int128>(std::nearbyint(micros + (seconds - whole_days * 86'400) * 1e6)));
}

Interval times_whole(Interval interval, int64_t factor) {
  const Int128 wide = factor;
  const auto result = make_interval(interval.months * wide, interval.days * wide, interval.micros * wide);
  if (!result) fail_overflow(Value::interval(interval), "*", Value::integer(TypeId::BigInt, factor));
  return *result;
}

Interval times(Interval interval, double factor) {
  const auto result = spill_fractions(interval.months * factor, interval.days * factor,
                                      static_cast<double>(interval.micros) * factor);
  if (!result) fail_overflow(Value::interval(interval), "*", Value::floating(TypeId::Double, factor));
  return *result;
}

Interval divided(Interval interval, double divisor) {
  if (divisor == 0) {
    fail(ErrorKind::InvalidInput, "Division by zero in {} / 0", value_text(Value::interval(interval)));
  }
  const auto result = spill_fractions(interval.months / divisor, interval.days / divisor,
                                      static_cast<double>(interval.micros) / divisor);
  if (!result) fail_overflow(Value::interval(interval), "/", Value::floating(TypeId::Double, divisor));
  return *result;
}

using KernelMaker = std::function<ScalarKernel(TimeZone)>;

Overload operator_overload(TypeId left, TypeId right, TypeId result, bool is_swapped,
                           const KernelMaker& make_kernel) {
  return [=](ScalarFunction& call) {
    if (!match_parameters(call, {is_swapped ? right : left, is_swapped ? left : right})) return false;
    call.result_type = result;
    call.can_fail = true;
    call.kernel = make_kernel(zone_of(call, is_swapped ? 1 : 0));
    if (is_swapped) {
      call.kernel = [kernel = call.kernel](std::span<const Vector> arguments, size_t count, Vector& out) {
        kernel(std::array{arguments[1], arguments[0]}, count, out);
      };
    }
    return true;
  };
}

/// Adds `left name right`, and `right name left` too if `commutes`. The function may also take the zone of
/// `left`, and then whether it may take shortcuts.
template <typename Left, typename Right, typename Function>
void add_operator(FunctionTable& table, std::string_view name, TypeId left, TypeId right, TypeId result,
                  bool commutes, Function function) {
  const KernelMaker make_kernel = [function](TimeZone zone) {
    return row_kernel([=, may_cut_short = takes_shortcuts()](Left a, Right b) {
      if constexpr (std::is_invocable_v<Function, Left, Right>) {
        return function(a, b);
      } else if constexpr (std::is_invocable_v<Function, Left, Right, TimeZone>) {
        return function(a, b, zone);
      } else {
        return function(a, b, zone, may_cut_short);
      }
    });
  };
  table.add({name}, operator_overload(left, right, result, false, make_kernel));
  if (commutes) table.add({name}, operator_overload(left, right, result, true, make_kernel));
}

/// Whether the result is certainly in range, and no zone or nanoseconds have a part in it.
bool is_ordinary_shift(TypeId type, int64_t ticks, Interval span, TimeZone zone) {
  return !is_in_nanos(type) && zone.is_utc() && is_within_bits(ticks, 60) &&
         is_within_bits(span.micros, 60) && is_within_bits(span.days, 20) && is_within_bits(span.months, 16);
}

int64_t shift_near(int64_t micros, int sign, Interval span) {
  int64_t days = int64_t{sign} * span.days;
  if (span.months != 0) {
    const int32_t today = day_of_timestamp(micros);
    const CivilDate date = civil_from_days(today);
    const int32_t months = date.year * 12 + date.month - 1 + sign * span.months;
    const int32_t year = floor_divide(months, 12);
    const int32_t month = months - 12 * year + 1;
    days += days_from_civil(
                {year, month, date.day > 28 ? std::min(date.day, days_in_month(year, month)) : date.day}) -
            today;
  }
  return micros + days * kMicrosPerDay + sign * span.micros;
}

void add_shifts(FunctionTable& table, int sign) {
  const std::string_view name = sign_symbol(sign);
  const bool commutes = sign > 0;
  add_operator<Interval, Interval>(
      table, name, TypeId::Interval, TypeId::Interval, TypeId::Interval, false,
      [sign](Interval left, Interval right) { return shift_interval(left, sign, right); });
  // Exact types go first, since a TIMESTAMP_NS also converts to a TIMESTAMP.
  add_operator<int32_t, Interval>(
      table, name, TypeId::Date, TypeId::Interval, TypeId::Timestamp, commutes,
      [sign](int32_t date, Interval span, TimeZone /*zone*/, bool may_cut_short) {
        if (may_cut_short && is_within_bits(date, 23) && is_ordinary_shift(TypeId::Timestamp, 0, span, {}))
          return shift_near(date * kMicrosPerDay, sign, span);
        return shift_timestamp(TypeId::Timestamp, at_time(date, 0), sign, span);
      });
  for (const TypeId type : {TypeId::TimestampNs, TypeId::TimestampTzNs}) {
    add_operator<int64_t, NanoInterval>(table, name, type, TypeId::IntervalNs, type, commutes,
                                        [=](int64_t ticks, NanoInterval span, TimeZone zone) {
                                          return shift_timestamp(type, ticks, sign,
                                                                 {span.months, span.days, span.nanos / 1000},
                                                                 zone, span.nanos % 1000);
                                        });
  }
  for (const TypeId type :
       {TypeId::TimestampNs, TypeId::TimestampTzNs, TypeId::Timestamp, TypeId::TimestampTz}) {
    add_operator<int64_t, Interval>(table, name, type, TypeId::Interval, type, commutes,
                                    [=](int64_t ticks, Interval span, TimeZone zone, bool may_cut_short) {
                                      if (may_cut_short && is_ordinary_shift(type, ticks, span, zone))
                                        return shift_near(ticks, sign, span);
                                      return shift_timestamp(type, ticks, sign, span, zone);
                                    });
  }
  add_operator<int64_t, Interval>(
      table, name, TypeId::Time, TypeId::Interval, TypeId::Time, commutes,
      [sign](int64_t time, Interval span) { return shift_time(time, sign, span); });
  add_operator<int32_t, int32_t>(table, name, TypeId::Date, TypeId::Integer, TypeId::Date, commutes,
                                 [sign](int32_t date, int32_t days) { return shift_date(date, sign, days); });
}

void add_constructors(FunctionTable& table) {
  for (auto unit = TimeUnit::Millennium; unit <= TimeUnit::Microsecond; unit = TimeUnit(int(unit) + 1)) {
    const std::string name = fmt::format("to_{}", plural_name(unit));
    const Interval length = unit_length(unit);
    if (unit == TimeUnit::Second || unit == TimeUnit::Millisecond) {
      const auto micros = static_cast<double>(length.micros);
      table.add({name}, {TypeId::Double}, TypeId::Interval,
                batch_kernel([](double count) { return std::abs(count) < 0x1p42; },
                             [micros](double count) {
                               return Interval{0, 0, static_cast<int64_t>(std::nearbyint(count * micros))};
                             },
                             row_kernel([length](double count) { return times(length, count); })),
                Failure::Possible);
    } else {
      const int64_t most =
          length.micros != 0 ? INT64_MAX / length.micros : INT32_MAX / (length.months + length.days);
      table.add({name}, {TypeId::BigInt}, TypeId::Interval,
                batch_kernel([most](int64_t count) { return count >= -most && count <= most; },
                             [length](int64_t count) {
                               return Interval{static_cast<int32_t>(count * length.months),
                                               static_cast<int32_t>(count * length.days),
                                               count * length.micros};
                             },
                             row_kernel([length](int64_t count) { return times_whole(length, count); })),
                Failure::Possible);
    }
    table.doc("count", fmt::format("An interval of so many {}.", plural_name(unit)), name + "(2)",
              value_text(Value::interval(times_whole(length, 2))));
  }
}

/// Carries 24 hours into a day and 30 days into a month, so that only the months can be negative.
Interval normalized(Interval span) {
  constexpr int64_t kMicrosInDay = 86'400'000'000;
  constexpr int64_t kDaysInMonth = 30;
  const auto carry = [](int64_t& count, int64_t unit) {
    const int64_t carried = count / unit - (count % unit < 0 ? 1 : 0);
    count = (count % unit + unit) % unit;
    return carried;
  };
  int64_t micros = span.micros;
  int64_t days = span.days + carry(micros, kMicrosInDay);
  const int64_t months = span.months + carry(days, kDaysInMonth);
  if (months != static_cast<int32_t>(months))
    fail(ErrorKind::OutOfRange, "An interval cannot have {} months", months);
  return {static_cast<int32_t>(months), static_cast<int32_t>(days), micros};
}

}  // namespace

void add_temporal_arithmetic_functions(FunctionTable& table) {
  table.add({"-"}, {TypeId::Date, TypeId::Date}, TypeId::BigInt,
            row_kernel([](int32_t left, int32_t right) { return int64_t{left} - right; }));
  for (const TypeId type : {TypeId::Timestamp, TypeId::TimestampTz}) {
    add_operator<int64_t, int64_t>(table, "-", type, type, TypeId::Interval, false, time_between);
  }
  add_shifts(table, 1);
  add_shifts(table, -1);
  add_operator<int32_t, int64_t>(table, "+", TypeId::Date, TypeId::Time, TypeId::Timestamp, true, at_time);
  add_operator<Interval, int64_t>(table, "*", TypeId::Interval, TypeId::BigInt, TypeId::Interval, true,
                                  times_whole);
  add_operator<Interval, double>(table, "*", TypeId::Interval, TypeId::Double, TypeId::Interval, true, times);
  add_operator<Interval, double>(table, "/", TypeId::Interval, TypeId::Double, TypeId::Interval, false,
                                 divided);
  table.add({"-"}, {TypeId::Interval}, TypeId::Interval,
            row_kernel([](Interval span) { return shift_interval({}, -1, span); }), Failure::Possible);
  for (const auto& [name, symbol] : {std::pair("add", "+"), {"subtract", "-"}, {"multiply", "*"}})
    table.add({name}, [operation = symbol](ScalarFunction& call) { return bind_as(operation, call); });
  table
      .add({"date_add"},
           [](ScalarFunction& call) { return call.arguments.size() == 2 && bind_as("+", call); })
      .doc("moment, interval", "`moment + interval`.", "date_add(DATE '2024-01-31', INTERVAL 1 MONTH)",
           "2024-02-29 00:00:00");
  add_constructors(table);
  table
      .add({"normalized_interval"}, {TypeId::Interval}, TypeId::Interval, row_kernel(normalized),
           Failure::Possible)
      .doc("interval", "The equal one with less than a day of time, and less than 30 days.",
           "normalized_interval(INTERVAL '40 days 25 hours')", "1 month 11 days 01:00:00");
}

}  // namespace thresher
