// A DataFrame's moves on the calendar, which are made in a column's own zone and keep its type.

#include "base/error.h"
#include "functions/function_table.h"
#include "functions/python_families.h"
#include "functions/row_kernel.h"
#include "functions/time/periods.h"
#include "functions/time/zoned.h"
#include "types/column_zone.h"
#include "types/temporal_types.h"
#include "types/value_text.h"

namespace thresher {

namespace {

int64_t moved_in_range(std::optional<int64_t> moved, int64_t micros) {
  if (moved) return *moved;
  fail(ErrorKind::OutOfRange, "Moving {} leaves the range of timestamps",
       value_text(Value::integer(TypeId::Timestamp, micros)));
}

/// The instant of a local time that was computed from the instant `origin`. As in Polars, a time that clocks
/// repeat is read with the origin's offset, and one that they skip with the other offset.
int64_t instant_reached_from(int64_t origin, int64_t local, TimeZone zone) {
  if (zone.is_utc()) return local;
  const int64_t own_offset = zone.offset_at(origin);
  const int64_t at_own_offset = moved_in_range(finite_ticks(Int128{local} - own_offset), origin);
  if (zone.offset_at(at_own_offset) == own_offset) return at_own_offset;
  const int64_t instant = instant_of(local, zone);
  return instant == at_own_offset ? local - zone.offset_at(instant) : instant;
}

/// Periods count from 1970, and weeks from its first Monday.
int64_t start_of_local_period(int64_t local, Interval length, bool counts_weeks) {
  if (length.months != 0 && (length.days != 0 || length.micros != 0))
    fail(ErrorKind::InvalidInput, "Cannot truncate to a mix of months and shorter units");
  if (length.comparable_micros() <= 0)
    fail(ErrorKind::InvalidInput, "Cannot truncate to {}: the span must be positive",
         value_text(Value::interval(length)));
  if (length.months == 0) {
    const Int128 since_origin = Int128{local} - (counts_weeks ? 4 * kMicrosPerDay : 0);
    return moved_in_range(finite_ticks(local - floor_modulo(since_origin, length.comparable_micros())),
                          local);
  }
  const int64_t month = period_number(local, {1, 0, 0});
  return moved_in_range(start_of_month(month - floor_modulo<int64_t>(month - 1970 * 12, length.months)),
                        local);
}

/// Binds a function of a timestamp and then `others`. `move(micros, zone, others...)` is given only finite
/// ones, and the nanoseconds are added to what it returns if `keeps_nanos`.
template <typename... Others, typename Move>
bool bind_calendar_move(ScalarFunction& call, std::vector<LogicalType> others, bool keeps_nanos, Move move) {
  if (call.arguments.empty() || !is_timestamp(call.arguments[0].type.id())) return false;
  const LogicalType type = call.arguments[0].type;
  others.insert(others.begin(), type);
  if (!match_parameters(call, std::move(others))) return false;
  call.result_type = plain_with_zones(type);
  call.can_fail = true;
  call.kernel = row_kernel(
      [=, zone = own_zone_of(call, 0), in_nanos = is_in_nanos(type.id())](int64_t ticks, Others... rest) {
        if (!is_finite_time(ticks)) return ticks;
        if (!in_nanos) return move(ticks, zone, rest...);
        const int64_t micros = floor_divide<int64_t>(ticks, 1000);
        const int64_t nanos = keeps_nanos ? floor_modulo<int64_t>(ticks, 1000) : 0;
        return moved_in_range(finite_ticks(Int128{move(micros, zone, rest...)} * 1000 + nanos), micros);
      });
  return true;
}

bool bind_local_time(ScalarFunction& call) {
  if (!bind_calendar_move(call, {}, true, local_time_of)) return false;
  call.result_type = is_in_nanos(call.result_type.id()) ? TypeId::TimestampNs : TypeId::Timestamp;
  return true;
}

bool bind_local_truncate(ScalarFunction& call) {
  return bind_calendar_move<Interval, uint8_t>(
      call, {TypeId::Interval, TypeId::Boolean}, false,
      [](int64_t instant, TimeZone zone, Interval length, uint8_t counts_weeks) {
        return instant_reached_from(
            instant, start_of_local_period(local_time_of(instant, zone), length, counts_weeks != 0), zone);
      });
}

bool bind_offset_by(ScalarFunction& call) {
  return bind_calendar_move<Interval>(
      call, {TypeId::Interval}, true, [](int64_t instant, TimeZone zone, Interval span) {
        const int64_t local =
            moved_in_range(add_interval(local_time_of(instant, zone), {span.months, span.days, 0}), instant);
        return moved_in_range(add_interval(instant_reached_from(instant, local, zone), {0, 0, span.micros}),
                              instant);
      });
}

bool bind_month_end(ScalarFunction& call) {
  return bind_calendar_move(call, {}, true, [](int64_t instant, TimeZone zone) {
    const int64_t local = local_time_of(instant, zone);
    const auto [year, month, day] = civil_from_days(day_of_timestamp(local));
    const int64_t last =
        moved_in_range(add_interval(local, {0, days_in_month(year, month) - day, 0}), instant);
    return instant_reached_from(instant, last, zone);
  });
}

bool bind_at_local_time(ScalarFunction& call) {
  return bind_calendar_move<int64_t>(call, {TypeId::Timestamp}, false,
                                     [](int64_t instant, TimeZone zone, int64_t local) {
                                       return instant_reached_from(instant, local, zone);
                                     });
}

/// What to do with a local time that clocks show twice, or never.
struct ClockChangeRules {
  std::string ambiguous;
  std::string non_existent;

  std::optional<int64_t> instant_at(int64_t local, TimeZone zone) const {
    std::optional<int64_t> earliest;
    std::optional<int64_t> latest;
    // No zone changes its offset twice within two days.
    for (const int64_t distance : {-kMicrosPerDay, kMicrosPerDay}) {
      const int64_t offset = zone.offset_at(moved_in_range(finite_ticks(Int128{local} + distance), local));
      if (zone.offset_at(local - offset) != offset) continue;
      earliest = std::min(earliest.value_or(INT64_MAX), local - offset);
      latest = std::max(latest.value_or(INT64_MIN), local - offset);
    }
    if (earliest && earliest == latest) return earliest;
    if (const std::string& rule = earliest ? ambiguous : non_existent; rule != "raise")
      return rule == "earliest" ? earliest : rule == "latest" ? latest : std::nullopt;
    fail(ErrorKind::InvalidInput, "Clocks in {} show {} {}: say what it means with {}", zone.name(),
         value_text(Value::integer(TypeId::Timestamp, local)), earliest ? "twice" : "at no time",
         earliest ? "ambiguous" : "non_existent");
  }
};

/// Of a local time, a zone and the two `ClockChangeRules`.
bool bind_in_zone(ScalarFunction& call) {
  if (call.arguments.size() != 4) return false;
  const bool in_nanos = is_in_nanos(call.arguments[0].type.id());
  if (!match_parameters(call, {in_nanos ? TypeId::TimestampNs : TypeId::Timestamp, TypeId::Varchar,
                               TypeId::Varchar, TypeId::Varchar}))
    return false;
  const auto text = [&](size_t argument) { return constant_argument(call, argument, "option").as_string(); };
  call.result_type = in_nanos ? TypeId::TimestampTzNs : TypeId::TimestampTz;
  call.can_fail = true;
  call.kernel =
      row_kernel([zone = TimeZone::named(text(1)), rules = ClockChangeRules{text(2), text(3)},
                  per_micro = int64_t{in_nanos ? 1000 : 1}](int64_t ticks) -> std::optional<int64_t> {
        if (!is_finite_time(ticks)) return ticks;
        const int64_t local = floor_divide(ticks, per_micro);
        const std::optional<int64_t> instant = rules.instant_at(local, zone);
        if (!instant) return std::nullopt;
        return moved_in_range(finite_ticks(ticks + Int128{*instant - local} * per_micro), local);
      });
  return true;
}

}  // namespace

void add_python_calendar_functions(FunctionTable& table) {
  table.add({"python local_time"}, bind_local_time, Sees::Forms);
  table.add({"python truncate"}, bind_local_truncate, Sees::Forms);
  table.add({"python offset_by"}, bind_offset_by, Sees::Forms);
  table.add({"python month_end"}, bind_month_end, Sees::Forms);
  table.add({"python at_local_time"}, bind_at_local_time, Sees::Forms);
  table.add({"python in_zone"}, bind_in_zone);
}

}  // namespace thresher
