#include "functions/time/time_format.h"

#include <fmt/format.h>

#include "base/error.h"
#include "functions/text/text_kernel.h"
#include "functions/time/days.h"
#include "types/value_text.h"

namespace thresher {

namespace {

constexpr int64_t kNanosPerSecond = 1'000'000'000;

struct Number {
  int64_t value;
  int digits;
};

Number number_of(char specifier, int32_t days, CivilDate date, int64_t nanos) {
  const int64_t seconds = nanos / kNanosPerSecond;
  const auto year = [](int64_t value) { return Number{value, value < 0 ? 1 : 4}; };
  switch (specifier) {
    case 'Y': return year(date.year);
    case 'G': return year(year_of(thursday_of(days)));
    case 'y': return {std::abs(date.year) % 100, 2};
    case 'm': return {date.month, 2};
    case 'd': return {date.day, 2};
    case 'j': return {days_into_year(days) + 1, 3};
    case 'w': return {day_of_week(days), 1};
    case 'u': return {days_since_monday(days) + 1, 1};
    case 'U': return {(days_into_year(days) + 7 - day_of_week(days)) / 7, 2};
    case 'W': return {(days_into_year(days) + 7 - days_since_monday(days)) / 7, 2};
    case 'V': return {iso_week(days), 2};
    case 'H': return {seconds / 3600, 2};
    case 'I': return {(seconds / 3600 + 11) % 12 + 1, 2};
    case 'M': return {seconds / 60 % 60, 2};
    case 'S': return {seconds % 60, 2};
    case 'g': return {nanos % kNanosPerSecond / 1'000'000, 3};
    case 'f': return {nanos % kNanosPerSecond / 1000, 6};
    default: return {nanos % kNanosPerSecond, 9};
  }
}

}  // namespace

TimeFormat::TimeFormat(std::string_view format) {
  for (size_t at = 0; at < format.size(); ++at) {
    if (format[at] != '%') {
      items.push_back({format[at]});
      continue;
    }
    const bool is_padded = !format.substr(at).starts_with("%-");
    at += is_padded ? 1 : 2;
    const Text known = is_padded ? "aAwudbhBmyYGVHIpMSfgnzZjUWcxXT%" : "dmyHIMSj";
    if (at >= format.size() || known.find(format[at]) == Text::npos)
      fail(ErrorKind::InvalidInput,
           "The format '{}' has an unknown specifier: use such as %Y, %m, %d, %H, %M and %S", format);
    const char letter = format[at];
    if (Text("cxXT").find(letter) == Text::npos) {
      items.push_back({letter == 'h' ? 'b' : letter, letter != '%', is_padded});
    } else {
      const TimeFormat parts(letter == 'c' ? "%Y-%m-%d %H:%M:%S" : letter == 'x' ? "%Y-%m-%d" : "%H:%M:%S");
      items.insert(items.end(), parts.items.begin(), parts.items.end());
    }
  }
}

bool TimeFormat::has_any(std::string_view specifiers) const {
  return std::ranges::any_of(
      items, [&](Item item) { return item.is_specifier && specifiers.find(item.symbol) != Text::npos; });
}

void TimeFormat::write(int32_t days, int64_t nanos, int64_t offset, std::string_view zone_name,
                       TextBuffer& out) const {
  const CivilDate date = civil_from_days(days);
  for (const auto [symbol, is_specifier, is_padded] : items) {
    switch (is_specifier ? symbol : '%') {
      case '%': out += symbol; break;
      case 'a': out += kDayNames[day_of_week(days)].substr(0, 3); break;
      case 'A': out += kDayNames[day_of_week(days)]; break;
      case 'b': out += kMonthNames[date.month - 1].substr(0, 3); break;
      case 'B': out += kMonthNames[date.month - 1]; break;
      case 'p': out += nanos < kMicrosPerDay * 500 ? "AM" : "PM"; break;
      case 'Z': out += zone_name; break;
      case 'z': {
        std::string text;
        append_offset_text(offset, text);
        out += text;
        break;
      }
      default: {
        const Number number = number_of(symbol, days, date, nanos);
        const fmt::format_int digits(number.value);
        if (is_padded) out.repeat("0", number.digits - static_cast<int64_t>(digits.size()));
        out += Text(digits.data(), digits.size());
      }
    }
  }
}

}  // namespace thresher
