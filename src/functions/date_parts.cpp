// Parts of dates, times and intervals, and truncating and counting by calendar units.

#include <array>

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "types/calendar.h"
#include "types/text_cursor.h"
#include "types/time_unit.h"
#include "types/value_text.h"

namespace thresher {
namespace {

int32_t year_of(int32_t days) { return civil_from_days(days).year; }
int64_t days_into_year(int32_t days) { return days - days_from_civil({year_of(days), 1, 1}); }
int32_t days_since_monday(int32_t days) { return (day_of_week(days) + 6) % 7; }
/// An ISO week belongs to the year of its Thursday.
int32_t thursday_of(int32_t days) {
  return static_cast<int32_t>(int64_t{days} - days_since_monday(days) + 3);
}
int64_t iso_week(int32_t days) { return days_into_year(thursday_of(days)) / 7 + 1; }
/// Centuries and millennia start with a year 1, and there is no number 0.
int64_t ordinal_period(int32_t year, int32_t years) {
  return year > 0 ? (year - 1) / years + 1 : year / years - 1;
}

/// A part is computed from the day, or else from the microseconds since midnight.
struct DatePart {
  std::array<std::string_view, 3> names;
  int64_t (*of_day)(int32_t days);
  int64_t (*of_time)(int64_t micros);
  /// For a part of a day, null if intervals lack it.
  int64_t (*of_interval)(Interval interval);
};

constexpr auto kParts = std::to_array<DatePart>({
    {{"millennium"},
     [](int32_t days) { return ordinal_period(year_of(days), 1000); },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months / 12'000; }},
    {{"century"},
     [](int32_t days) { return ordinal_period(year_of(days), 100); },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months / 1200; }},
    {{"decade"},
     [](int32_t days) -> int64_t { return year_of(days) / 10; },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months / 120; }},
    {{"year"},
     [](int32_t days) -> int64_t { return year_of(days); },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months / 12; }},
    {{"quarter"},
     [](int32_t days) -> int64_t { return (civil_from_days(days).month + 2) / 3; },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months % 12 / 3 + 1; }},
    {{"month"},
     [](int32_t days) -> int64_t { return civil_from_days(days).month; },
     nullptr,
     [](Interval interval) -> int64_t { return interval.months % 12; }},
    {{"day", "dayofmonth"},
     [](int32_t days) -> int64_t { return civil_from_days(days).day; },
     nullptr,
     [](Interval interval) -> int64_t { return interval.days; }},
    {{"week", "weekofyear"}, iso_week},
    {{"dayofweek", "weekday", "dow"}, [](int32_t days) -> int64_t { return day_of_week(days); }},
    {{"isodow"}, [](int32_t days) -> int64_t { return days_since_monday(days) + 1; }},
    {{"dayofyear", "doy"}, [](int32_t days) { return days_into_year(days) + 1; }},
    {{"isoyear"}, [](int32_t days) -> int64_t { return year_of(thursday_of(days)); }},
    {{"yearweek"},
     [](int32_t days) {
       const int64_t year = year_of(thursday_of(days));
       return year * 100 + (year > 0 ? iso_week(days) : -iso_week(days));
     }},
    {{"hour"}, nullptr, [](int64_t micros) { return micros / kMicrosPerHour; }},
    {{"minute"}, nullptr, [](int64_t micros) { return micros % kMicrosPerHour / kMicrosPerMinute; }},
    {{"second"}, nullptr, [](int64_t micros) { return micros % kMicrosPerMinute / kMicrosPerSecond; }},
    {{"millisecond"}, nullptr, [](int64_t micros) { return micros % kMicrosPerMinute / 1000; }},
    {{"microsecond"}, nullptr, [](int64_t micros) { return micros % kMicrosPerMinute; }},
});

const DatePart& find_part(std::string_view name) {
  if (const auto unit = find_time_unit(name)) name = singular_name(*unit);
  for (const DatePart& part : kParts) {
    for (const std::string_view spelling : part.names) {
      if (!name.empty() && equals_ignoring_case(name, spelling)) return part;
    }
  }
  fail(ErrorKind::Conversion, "'{}' is not a part of a date, such as 'year', 'dow' or 'second'", name);
}

/// The kernel that gives NULL for an infinite date or timestamp.
template <typename T, typename Function>
ScalarKernel finite_kernel(Function function) {
  return row_kernel(
      [function](T value) { return is_finite_time(value) ? std::optional(function(value)) : std::nullopt; });
}

ScalarKernel epoch_kernel(TypeId type) {
  const auto seconds = [](int64_t micros) { return static_cast<double>(micros) / kMicrosPerSecond; };
  if (type == TypeId::Date) return finite_kernel<int32_t>([](int32_t days) { return days * 86'400.0; });
  if (type != TypeId::Interval) return finite_kernel<int64_t>(seconds);
  return row_kernel([=](Interval interval) {
    const int32_t years = interval.months / 12;
    return (years * 365.25 + interval.months % 12 * 30 + interval.days) * 86'400 + seconds(interval.micros);
  });
}

/// Empty if values of the type have no such part.
ScalarKernel part_kernel(const DatePart& part, TypeId type) {
  if (const auto of_time = part.of_time) {
    if (type == TypeId::Date) return finite_kernel<int32_t>([](int32_t) { return int64_t{0}; });
    if (type == TypeId::Time) return row_kernel([=](int64_t micros) { return of_time(micros); });
    if (type == TypeId::Interval)
      return row_kernel([=](Interval interval) { return of_time(interval.micros); });
    return finite_kernel<int64_t>(
        [=](int64_t micros) { return of_time(floor_modulo(micros, kMicrosPerDay)); });
  }
  if (type == TypeId::Date) return finite_kernel<int32_t>(part.of_day);
  if (type == TypeId::Time || (type == TypeId::Interval && part.of_interval == nullptr)) return {};
  if (type == TypeId::Interval)
    return row_kernel([&part](Interval value) { return part.of_interval(value); });
  return finite_kernel<int64_t>([&part](int64_t micros) { return part.of_day(day_of_timestamp(micros)); });
}

/// Makes a kernel ignore the first argument, which names a part and was read when the call was bound.
ScalarKernel after_part_name(ScalarKernel kernel) {
  return [kernel = std::move(kernel)](std::span<const Vector> arguments, size_t count, Vector& result) {
    kernel(arguments.subspan(1), count, result);
  };
}

std::string_view part_name(const ScalarFunction& call) {
  const auto& name = call.arguments[0].constant;
  if (!name) fail(ErrorKind::NotImplemented, "The first argument of {} must be a constant", call.name);
  // With a NULL the kernel never runs.
  return name->is_null() ? std::string_view("second") : name->as_string();
}

TimeUnit unit_argument(const ScalarFunction& call) {
  if (const auto unit = find_time_unit(part_name(call))) return *unit;
  fail(ErrorKind::Conversion, "'{}' is not a unit of time, such as 'month' or 'second'", part_name(call));
}

/// year(x) and the like, or date_part('year', x) if `is_named`.
bool bind_part(ScalarFunction& call, bool is_named) {
  for (const TypeId type :
       {TypeId::Date, TypeId::Timestamp, TypeId::TimestampTz, TypeId::Time, TypeId::Interval}) {
    if (type == TypeId::Date && !call.arguments.empty() && is_untyped(call.arguments.back())) continue;
    if (!(is_named ? match_parameters(call, {TypeId::Varchar, type}) : match_parameters(call, {type})))
      continue;
    const std::string_view name = is_named ? part_name(call) : call.name;
    const bool is_epoch = equals_ignoring_case(name, "epoch");
    ScalarKernel kernel = is_epoch ? epoch_kernel(type) : part_kernel(find_part(name), type);
    if (!kernel) fail(ErrorKind::Binder, "A value of type {} has no {}", LogicalType(type).to_string(), name);
    call.kernel = is_named ? after_part_name(std::move(kernel)) : std::move(kernel);
    call.result_type = is_epoch ? TypeId::Double : TypeId::BigInt;
    return true;
  }
  return false;
}

/// The number of the period of `length` that holds the timestamp. Weeks start on Monday.
int64_t period_number(int64_t micros, Interval length) {
  if (length.micros != 0) return floor_divide(micros, length.micros);
  const int32_t days = day_of_timestamp(micros);
  if (length.days != 0) return length.days == 1 ? days : floor_divide(days + 3, 7);
  const CivilDate date = civil_from_days(days);
  if (length.months >= 12) return date.year / (length.months / 12);
  return floor_divide(date.year * 12 + date.month - 1, length.months);
}

int64_t truncate(int64_t micros, Interval length) {
  if (!is_finite_time(micros)) return micros;
  const int64_t period = period_number(micros, length);
  std::optional<int64_t> start;
  if (length.micros != 0) {
    start = finite_ticks(Int128{period} * length.micros);
  } else if (length.days != 0) {
    start = make_timestamp(length.days == 1 ? period : period * 7 - 3, 0);
  } else {
    const auto months = static_cast<int32_t>(period * length.months);
    start = make_timestamp(days_from_civil({floor_divide(months, 12), floor_modulo(months, 12) + 1, 1}), 0);
  }
  if (start) return *start;
  fail(ErrorKind::OutOfRange, "Truncating {} leaves the range of timestamps",
       value_text(Value::integer(TypeId::Timestamp, micros)));
}

bool bind_truncate(ScalarFunction& call) {
  if (!match_parameters(call, {TypeId::Varchar, TypeId::Timestamp}) &&
      !match_parameters(call, {TypeId::Varchar, TypeId::TimestampTz})) {
    return false;
  }
  const Interval length = unit_length(unit_argument(call));
  call.kernel = after_part_name(row_kernel([length](int64_t micros) { return truncate(micros, length); }));
  call.result_type = call.parameter_types[1];
  call.can_fail = true;
  return true;
}

/// The boundaries of the unit that lie between two timestamps; for weeks, the whole weeks.
bool bind_difference(ScalarFunction& call) {
  if (!match_parameters(call, {TypeId::Varchar, TypeId::Timestamp, TypeId::Timestamp}) &&
      !match_parameters(call, {TypeId::Varchar, TypeId::TimestampTz, TypeId::TimestampTz})) {
    return false;
  }
  const TimeUnit unit = unit_argument(call);
  const bool in_weeks = unit == TimeUnit::Week;
  const Interval length = unit_length(in_weeks ? TimeUnit::Day : unit);
  call.kernel = after_part_name(row_kernel([=](int64_t start, int64_t end) -> std::optional<int64_t> {
    if (!is_finite_time(start) || !is_finite_time(end)) return std::nullopt;
    int64_t periods = 0;
    if (__builtin_sub_overflow(period_number(end, length), period_number(start, length), &periods)) {
      fail(ErrorKind::OutOfRange, "The microseconds from {} to {} do not fit BIGINT",
           value_text(Value::integer(TypeId::Timestamp, start)),
           value_text(Value::integer(TypeId::Timestamp, end)));
    }
    return in_weeks ? periods / 7 : periods;
  }));
  call.result_type = TypeId::BigInt;
  call.can_fail = unit == TimeUnit::Microsecond;
  return true;
}

/// Adds a function of the day of a date or a timestamp.
template <typename Function>
void add_day_function(FunctionTable& table, std::string_view name, TypeId result, Function function) {
  table.add({name}, {TypeId::Date}, result, finite_kernel<int32_t>(function));
  for (const TypeId type : {TypeId::Timestamp, TypeId::TimestampTz}) {
    table.add({name}, {type}, result,
              finite_kernel<int64_t>([=](int64_t micros) { return function(day_of_timestamp(micros)); }));
  }
}

constexpr std::array kDayNames = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                  "Thursday", "Friday", "Saturday"};
constexpr std::array kMonthNames = {"January", "February", "March",     "April",   "May",      "June",
                                    "July",    "August",   "September", "October", "November", "December"};

}  // namespace

void add_date_part_functions(FunctionTable& table) {
  table.add({"date_part", "datepart"}, [](ScalarFunction& call) { return bind_part(call, true); });
  table.add({"millennium", "century",     "decade",      "year",       "quarter",   "month",
             "day",        "dayofmonth",  "week",        "weekofyear", "dayofweek", "weekday",
             "isodow",     "dayofyear",   "isoyear",     "yearweek",   "hour",      "minute",
             "second",     "millisecond", "microsecond", "epoch"},
            [](ScalarFunction& call) { return bind_part(call, false); });
  table.add({"date_trunc", "datetrunc"}, bind_truncate);
  table.add({"date_diff", "datediff"}, bind_difference);
  add_day_function(table, "last_day", TypeId::Date, [](int32_t days) {
    const CivilDate date = civil_from_days(days);
    return static_cast<int32_t>(int64_t{days} - date.day + days_in_month(date.year, date.month));
  });
  add_day_function(table, "dayname", TypeId::Varchar,
                   [](int32_t days) { return std::string(kDayNames[day_of_week(days)]); });
  add_day_function(table, "monthname", TypeId::Varchar,
                   [](int32_t days) { return std::string(kMonthNames[civil_from_days(days).month - 1]); });
}

}  // namespace thresher
