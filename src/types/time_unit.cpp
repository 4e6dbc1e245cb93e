#include "types/time_unit.h"

#include <array>

#include "types/calendar.h"
#include "types/text_cursor.h"

namespace thresher {
namespace {

struct UnitTraits {
  Interval length;
  /// The singular, the plural, then abbreviations.
  std::array<std::string_view, 7> names;
};

/// In the order of `TimeUnit`.
constexpr auto kUnits = std::to_array<UnitTraits>({
    {{12'000, 0, 0}, {"millennium", "millennia", "millenniums", "mil", "mils"}},
    {{1200, 0, 0}, {"century", "centuries", "cent", "c"}},
    {{120, 0, 0}, {"decade", "decades", "dec", "decs"}},
    {{12, 0, 0}, {"year", "years", "yr", "yrs", "y"}},
    {{3, 0, 0}, {"quarter", "quarters"}},
    {{1, 0, 0}, {"month", "months", "mon", "mons"}},
    {{0, 7, 0}, {"week", "weeks", "w", "weekofyear"}},
    {{0, 1, 0}, {"day", "days", "d", "dayofmonth"}},
    {{0, 0, kMicrosPerHour}, {"hour", "hours", "hr", "hrs", "h"}},
    {{0, 0, kMicrosPerMinute}, {"minute", "minutes", "min", "mins", "m"}},
    {{0, 0, kMicrosPerSecond}, {"second", "seconds", "sec", "secs", "s"}},
    {{0, 0, 1000}, {"millisecond", "milliseconds", "ms", "msec", "msecs", "msecond", "mseconds"}},
    {{0, 0, 1}, {"microsecond", "microseconds", "us", "usec", "usecs", "usecond", "useconds"}},
});

}  // namespace

std::optional<TimeUnit> find_time_unit(std::string_view name) {
  if (name.empty()) return std::nullopt;
  for (size_t unit = 0; unit < kUnits.size(); ++unit) {
    for (const std::string_view spelling : kUnits[unit].names) {
      if (equals_ignoring_case(name, spelling)) return static_cast<TimeUnit>(unit);
    }
  }
  return std::nullopt;
}

std::string_view singular_name(TimeUnit unit) { return kUnits[static_cast<size_t>(unit)].names[0]; }
std::string_view plural_name(TimeUnit unit) { return kUnits[static_cast<size_t>(unit)].names[1]; }
Interval unit_length(TimeUnit unit) { return kUnits[static_cast<size_t>(unit)].length; }

std::optional<Interval> make_interval(Int128 months, Int128 days, Int128 micros) {
  const Interval result{static_cast<int32_t>(months), static_cast<int32_t>(days),
                        static_cast<int64_t>(micros)};
  if (result.months != months || result.days != days || result.micros != micros) return std::nullopt;
  return result;
}

}  // namespace thresher
