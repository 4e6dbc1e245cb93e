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
    case 'C':
    case 'y': return {std::abs(date.year) % 100, 2};
    case 'K': return {floor_divide(date.year, 100), 2};
    case 'J': return {floor_modulo<int64_t>(year_of(thursday_of(days)), 100), 2};
    case 'q': return {(date.month + 2) / 3, 1};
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

/// The specifiers that chrono spells or means otherwise than SQL, each with its items. What is no letter
/// there is literal.
constexpr std::pair<Text, Text> kChronoSpecifiers[] = {
    {"%F", "Y-m-d"}, {"%D", "m/d/C"}, {"%x", "m/d/C"},   {"%R", "H:M"},   {"%c", "a b e H:M:S Y"},
    {"%e", "e"},     {"%y", "C"},     {"%z", "o"},       {"%:z", "O"},    {"%f", "n"},
    {"%3f", "g"},    {"%6f", "f"},    {"%9f", "n"},      {"%.3f", ".g"},  {"%.6f", ".f"},
    {"%.9f", ".n"},  {"%C", "K"},     {"%g", "J"},       {"%v", "e-b-Y"}, {"%k", "k"},
    {"%l", "l"},     {"%P", "P"},     {"%r", "I:M:S p"}, {"%::z", "Q"},   {"%s", "s"},
    {"%q", "q"},     {"%t", "\t"},    {"%n", "\n"},      {"%_d", "e"},    {"%_m", "E"},
    {"%_H", "k"},    {"%_I", "l"},    {"%0e", "d"},      {"%0k", "H"},    {"%0l", "I"}};

/// Appends the items of such a specifier at the start of `rest`, and returns its length; or else 0.
size_t take_chrono_specifier(Text rest, std::vector<TimeFormat::Item>& items) {
  if (rest.starts_with("%.f")) {
    items.push_back({'.', true});
    return 3;
  }
  if (rest.starts_with("%+")) {
    std::ranges::copy(TimeFormat("%FT%T%.f%:z", TimeFormat::Dialect::Chrono).items,
                      std::back_inserter(items));
    return 2;
  }
  if (const size_t place = rest.size() > 2 && rest.starts_with("%-") ? Text("ekl").find(rest[2]) : Text::npos;
      place != Text::npos) {
    items.push_back({"dHI"[place], true, false});
    return 3;
  }
  for (const auto& [spelling, symbols] : kChronoSpecifiers) {
    if (!rest.starts_with(spelling)) continue;
    for (const char symbol : symbols) items.push_back({symbol, Text("-/:. \t\n").find(symbol) == Text::npos});
    return spelling.size();
  }
  if (rest.starts_with("%Z"))
    fail(ErrorKind::NotImplemented, "Not supported: the specifier {} in a DataFrame's format",
         rest.substr(0, 2));
  return 0;
}

std::string shortest_fraction(int64_t nanos) {
  if (nanos == 0) return "";
  return fmt::format(".{:09}", nanos).substr(0, nanos % 1'000'000 == 0 ? 4 : nanos % 1000 == 0 ? 7 : 10);
}

std::string hours_and_minutes(int64_t offset, Text separator) {
  const int64_t minutes = (std::abs(offset) + kMicrosPerMinute / 2) / kMicrosPerMinute;
  return fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', minutes / 60, separator, minutes % 60);
}

}  // namespace

TimeFormat::TimeFormat(std::string_view format, Dialect dialect) {
  for (size_t at = 0; at < format.size(); ++at) {
    if (const size_t taken =
            dialect == Dialect::Chrono ? take_chrono_specifier(format.substr(at), items) : 0) {
      at += taken - 1;
      continue;
    }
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
      case 'P': out += nanos < kMicrosPerDay * 500 ? "am" : "pm"; break;
      case 'e':
      case 'E':
      case 'k':
      case 'l':
        out += fmt::format("{:2}", number_of("dmHI"[Text("eEkl").find(symbol)], days, date, nanos).value);
        break;
      case 's':
        out +=
            fmt::format("{}", int64_t{days} * 86'400 + nanos / kNanosPerSecond - offset / kMicrosPerSecond);
        break;
      case 'Q': {
        const int64_t seconds = std::abs(offset) / kMicrosPerSecond;
        out += fmt::format("{}{:02}:{:02}:{:02}", offset < 0 ? '-' : '+', seconds / 3600, seconds / 60 % 60,
                           seconds % 60);
        break;
      }
      case '.': out += shortest_fraction(nanos % kNanosPerSecond); break;
      case 'o': out += hours_and_minutes(offset, ""); break;
      case 'O': out += hours_and_minutes(offset, ":"); break;
      case 'z': {
        std::string text;
        append_offset_text(offset, text);
        out += text;
        break;
      }
      default: {
        const Number number = number_of(symbol, days, date, nanos);
        if (is_padded && number.value >= 0 && number.value < kPowersOfTen[number.digits]) {
          char* const digits = out.extend(number.digits);
          auto rest = static_cast<uint32_t>(number.value);
          for (int place = number.digits; place-- > 0; rest /= 10)
            digits[place] = static_cast<char>('0' + rest % 10);
          break;
        }
        const fmt::format_int digits(number.value);
        if (is_padded) out.repeat("0", number.digits - static_cast<int64_t>(digits.size()));
        out += Text(digits.data(), digits.size());
      }
    }
  }
}

}  // namespace thresher
