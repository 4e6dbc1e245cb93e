#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/text_cursor.h"
#include "types/text_parse.h"
#include "types/time_unit.h"
#include "types/zoned_time.h"

namespace thresher {
namespace {

constexpr int64_t kBillion = 1'000'000'000;
constexpr int64_t kNanosPerDay = kMicrosPerDay * 1000;

std::optional<int64_t> read_date(TextCursor& cursor) {
  const bool negative = cursor.accept("-");
  if (!cursor.at_digit(1)) return std::nullopt;
  auto year = cursor.number(7);
  const char separator = cursor.peek();
  if (!year || std::string_view("-/\\ ").find(separator) == std::string_view::npos) return std::nullopt;
  cursor.take();
  const auto month = cursor.number(2);
  if (!month || !cursor.accept({&separator, 1})) return std::nullopt;
  const auto day = cursor.number(2);
  if (!day || cursor.at_digit()) return std::nullopt;
  if (cursor.accept(" (bc)")) {
    if (negative || *year == 0) return std::nullopt;
    year = 1 - *year;
  }
  const auto days = checked_days_from_civil(negative ? -*year : *year, *month, *day);
  return days ? std::optional<int64_t>(*days) : std::nullopt;
}

/// ":MM[:SS[.fraction]]" in nanoseconds.
std::optional<int64_t> read_after_hours(TextCursor& cursor) {
  const auto minutes = cursor.accept(":") ? cursor.number(2) : std::nullopt;
  if (!minutes || *minutes >= 60) return std::nullopt;
  if (!cursor.accept(":")) return *minutes * 60 * kBillion;
  const auto seconds = cursor.number(2);
  if (!seconds || *seconds >= 60) return std::nullopt;
  return (*minutes * 60 + *seconds) * kBillion + cursor.fraction();
}

/// Nanoseconds since midnight, up to 24:00:00.
std::optional<int64_t> read_clock(TextCursor& cursor) {
  const auto hours = cursor.number(2);
  const auto rest = hours ? read_after_hours(cursor) : std::nullopt;
  if (!rest) return std::nullopt;
  const int64_t nanos = *hours * 3600 * kBillion + *rest;
  return nanos <= kNanosPerDay ? std::optional(nanos) : std::nullopt;
}

/// Microseconds ahead of UTC.
std::optional<int64_t> read_offset(TextCursor& cursor) {
  if (cursor.accept("z")) return 0;
  if (cursor.peek() != '+' && cursor.peek() != '-') return std::nullopt;
  const bool negative = cursor.accept_sign();
  int64_t micros = 0;
  for (int64_t unit = kMicrosPerHour; unit >= kMicrosPerSecond; unit /= 60) {
    const auto count = cursor.at_digit(1) ? cursor.number(2) : std::nullopt;
    if (!count) return std::nullopt;
    micros += *count * unit;
    if (cursor.at_end()) break;
    cursor.accept(":");
  }
  return negative ? -micros : micros;
}

struct Moment {
  int64_t days = 0;
  int64_t nanos = 0;
  std::optional<int64_t> offset_micros;
  std::optional<TimeZone> zone;
};

std::optional<Moment> read_moment(TextCursor cursor, bool has_date) {
  const auto days = has_date ? read_date(cursor) : 0;
  if (!days) return std::nullopt;
  if (has_date && cursor.at_end()) return Moment{*days};
  if (has_date && !cursor.accept("t")) cursor.skip_spaces();
  const auto nanos = read_clock(cursor);
  if (!nanos) return std::nullopt;
  cursor.skip_spaces();
  if (cursor.at_end()) return Moment{*days, *nanos};
  const std::string_view suffix = cursor.rest();
  if (const auto offset = read_offset(cursor); offset && cursor.at_end())
    return Moment{*days, *nanos, offset};
  const auto zone = TimeZone::find(suffix);
  return zone ? std::optional(Moment{*days, *nanos, std::nullopt, zone}) : std::nullopt;
}

/// The microseconds that the moment is ahead of UTC.
std::optional<int64_t> offset_of(const Moment& moment, TimeZone default_zone) {
  if (moment.offset_micros) return moment.offset_micros;
  const auto local = make_timestamp(moment.days, moment.nanos / 1000);
  const auto instant = local ? moment.zone.value_or(default_zone).to_instant(*local) : std::nullopt;
  return instant ? std::optional(*local - *instant) : std::nullopt;
}

std::optional<int64_t> named_moment(std::string_view text, TypeId type) {
  const int64_t infinity = type == TypeId::Date ? kInfinity<int32_t> : kInfinity<int64_t>;
  if (equals_ignoring_case(text, "infinity") || equals_ignoring_case(text, "inf")) return infinity;
  if (equals_ignoring_case(text, "-infinity") || equals_ignoring_case(text, "-inf")) return -infinity;
  if (equals_ignoring_case(text, "epoch")) return 0;
  return std::nullopt;
}

struct IntervalSum {
  Int128 months = 0;
  Int128 days = 0;
  Int128 nanos = 0;

  /// A fraction of a month or less spills into the next smaller field.
  void add(TimeUnit unit, Int128 billionths) {
    const Interval length = unit_length(unit);
    const Int128 month_billionths = billionths * length.months;
    const Int128 spilled_days = unit >= TimeUnit::Quarter ? month_billionths % kBillion * 30 : 0;
    const Int128 day_billionths = billionths * length.days + spilled_days;
    const Int128 spilled_micros = unit >= TimeUnit::Month ? day_billionths % kBillion * kMicrosPerDay : 0;
    months += month_billionths / kBillion;
    days += day_billionths / kBillion;
    nanos += (billionths * length.micros + spilled_micros) / (kBillion / 1000);
  }
};

/// Adds "2 days" or "10:30:00". A number without a unit is seconds, if it is the whole text.
bool read_interval_term(TextCursor& cursor, bool is_first, IntervalSum& sum) {
  const int sign = cursor.accept_sign() ? -1 : 1;
  const auto whole = cursor.number(18);
  if (!whole) return false;
  if (cursor.peek() == ':') {
    const auto nanos = read_after_hours(cursor);
    if (nanos) sum.nanos += sign * (Int128{*whole} * kMicrosPerHour * 1000 + *nanos);
    return nanos.has_value();
  }
  const Int128 billionths = Int128{*whole} * kBillion + cursor.fraction();
  cursor.skip_spaces();
  const auto unit = is_first && cursor.at_end() ? TimeUnit::Second : find_time_unit(cursor.letters());
  if (unit) sum.add(*unit, sign * billionths);
  return unit.has_value();
}

std::optional<IntervalSum> read_interval(std::string_view text) {
  TextCursor cursor(text);
  cursor.accept("@");
  cursor.skip_spaces();
  IntervalSum sum;
  for (bool is_first = true; is_first || !cursor.at_end(); is_first = false) {
    if (!read_interval_term(cursor, is_first, sum)) return std::nullopt;
    // Checking each partial sum keeps any number of terms within 128 bits.
    if (!make_interval(sum.months, sum.days, sum.nanos / kBillion)) return std::nullopt;
    cursor.skip_spaces();
    if (equals_ignoring_case(cursor.rest(), "ago")) return IntervalSum{-sum.months, -sum.days, -sum.nanos};
  }
  return sum;
}

}  // namespace

std::optional<int64_t> parse_temporal(std::string_view text, TypeId type, TimeZone zone) {
  const TextCursor cursor(text);
  auto moment = read_moment(cursor, true);
  if (is_time(type)) {
    if (!moment) moment = read_moment(cursor, false);
    return moment ? std::optional(moment->nanos / (is_in_nanos(type) ? 1 : 1000)) : std::nullopt;
  }
  if (!moment) return named_moment(cursor.rest(), type);
  if (type == TypeId::Date) return moment->days;
  const auto offset = is_zoned(type) ? offset_of(*moment, zone) : 0;
  if (!offset) return std::nullopt;
  if (is_in_nanos(type))
    return finite_ticks(Int128{moment->days} * kNanosPerDay + moment->nanos - *offset * 1000);
  return make_timestamp(moment->days, moment->nanos / 1000 - *offset);
}

std::optional<int64_t> parse_zoned_time(std::string_view text, int32_t usual_offset) {
  const TextCursor cursor(text);
  auto moment = read_moment(cursor, true);
  if (!moment) moment = read_moment(cursor, false);
  if (!moment || moment->zone) return std::nullopt;
  const int64_t offset = moment->offset_micros ? *moment->offset_micros / kMicrosPerSecond : usual_offset;
  if (std::abs(offset) > ZonedTime::kLargestOffset) return std::nullopt;
  return ZonedTime{moment->nanos / 1000, static_cast<int32_t>(offset)}.stored();
}

std::optional<Interval> parse_interval(std::string_view text) {
  const auto sum = read_interval(text);
  return sum ? make_interval(sum->months, sum->days, sum->nanos / 1000) : std::nullopt;
}

std::optional<NanoInterval> parse_nano_interval(std::string_view text) {
  const auto sum = read_interval(text);
  const auto fields = sum ? make_interval(sum->months, sum->days, sum->nanos) : std::nullopt;
  return fields ? std::optional(NanoInterval{fields->months, fields->days, fields->micros}) : std::nullopt;
}

std::optional<int64_t> parse_duration(std::string_view text, int scale) {
  const auto sum = read_interval(text);
  if (!sum) return std::nullopt;
  const Int128 ticks = ((sum->months * 30 + sum->days) * kNanosPerDay + sum->nanos) / kPowersOfTen[9 - scale];
  return ticks == static_cast<int64_t>(ticks) ? std::optional(static_cast<int64_t>(ticks)) : std::nullopt;
}

}  // namespace thresher
