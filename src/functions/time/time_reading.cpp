// Reading a moment by a `TimeFormat`.

#include <span>

#include "base/error.h"
#include "functions/time/days.h"
#include "functions/time/time_format.h"
#include "types/text_cursor.h"
#include "types/text_parse.h"

namespace thresher {

namespace {

bool is_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

class FieldReader {
 public:
  explicit FieldReader(std::string_view text) : cursor_(text) {}

  bool read(std::span<const TimeFormat::Item> items) {
    const auto is_gap = [](TimeFormat::Item item) { return !item.is_specifier && is_space(item.symbol); };
    for (size_t i = 0; i < items.size(); ++i) {
      if (is_gap(items[i])) {
        if (i > 0 && !is_gap(items[i - 1]) && !cursor_.at_end() && !is_space(cursor_.peek())) return false;
        cursor_.skip_spaces();
      } else if (items[i].is_specifier ? !read_field(items[i].symbol)
                                       : cursor_.at_end() || cursor_.take() != items[i].symbol) {
        return false;
      }
    }
    return cursor_.at_end();
  }

  std::optional<TimeFormat::Reading> finish() const {
    const auto days = day();
    if (!days || (is_afternoon_ && hour_ > 12)) return std::nullopt;
    const int64_t hour = is_afternoon_ ? hour_ % 12 + (*is_afternoon_ ? 12 : 0) : hour_;
    const auto local =
        make_timestamp(*days, ((hour * 60 + minute_) * 60 + second_) * kMicrosPerSecond + nanos_ / 1000);
    if (!local) return std::nullopt;
    return TimeFormat::Reading{*local, nanos_ % 1000, offset_, zone_};
  }

 private:
  bool read_field(char specifier) {
    switch (specifier) {
      case 'G':
      case 'Y': return number(year_, 4, 0, 9999);
      case 'C':
      case 'y':
        if (!number(year_, 2, 0, 99)) return false;
        year_ += year_ >= (specifier == 'y' ? 69 : 70) ? 1900 : 2000;
        return true;
      case 'E': cursor_.skip_spaces(); [[fallthrough]];
      case 'm': return has_date_ = number(month_, 2, 1, 12);
      case 'e': cursor_.skip_spaces(); [[fallthrough]];
      case 'd': return has_date_ = number(day_, 2, 1, 31);
      case 'j': return number(day_of_year_, 3, 1, 366);
      case 'w': return number(weekday_, 1, 0, 6);
      case 'u': return number(weekday_, 1, 1, 7);
      case 'U':
      case 'W':
      case 'V': week_kind_ = specifier; return number(week_, 2, specifier == 'V' ? 1 : 0, 53);
      case 'k': cursor_.skip_spaces(); [[fallthrough]];
      case 'H': return number(hour_, 2, 0, 23);
      case 'l': cursor_.skip_spaces(); [[fallthrough]];
      case 'I': return number(hour_, 2, 1, 12);
      case 'M': return number(minute_, 2, 0, 59);
      case 'S': return number(second_, 2, 0, 59);
      case 'g': return fraction(3);
      case 'f': return fraction(6);
      case 'n': return fraction(9);
      case '.': return !cursor_.accept(".") || fraction(9);
      case 'a':
      case 'A': return name(kDayNames, specifier == 'a') > 0;
      case 'b':
      case 'B': month_ = name(kMonthNames, specifier == 'b'); return has_date_ = month_ > 0;
      case 'P':
      case 'p': is_afternoon_ = cursor_.accept("pm"); return *is_afternoon_ || cursor_.accept("am");
      case 'o':
      case 'O':
      case 'Q':
      case 'z': return offset();
      case 's': return seconds_since_1970();
      case 'Z': return zone();
      default: fail(ErrorKind::NotImplemented, "Not supported: reading a time by %C, %g or %q");
    }
  }

  bool number(int64_t& field, int most_digits, int64_t low, int64_t high) {
    field = cursor_.number(most_digits).value_or(-1);
    return field >= low && field <= high;
  }

  bool seconds_since_1970() {
    const int64_t sign = cursor_.accept("-") ? -1 : 1;
    const bool has_digits = number(second_, 12, 0, INT64_MAX);
    second_ *= sign;
    year_ = 1970;
    return has_digits;
  }

  bool fraction(int most_digits) {
    const size_t before = cursor_.rest().size();
    if (!number(nanos_, most_digits, 0, INT64_MAX)) return false;
    nanos_ *= static_cast<int64_t>(kPowersOfTen[9 - (before - cursor_.rest().size())]);
    return true;
  }

  /// Its place from 1, or 0.
  int64_t name(std::span<const std::string_view> names, bool is_short) {
    for (size_t i = 0; i < names.size(); ++i) {
      std::string word(names[i].substr(0, is_short ? 3 : names[i].size()));
      word[0] = ascii_lower(word[0]);
      if (cursor_.accept(word)) return static_cast<int64_t>(i) + 1;
    }
    return 0;
  }

  bool offset() {
    offset_ = 0;
    if (cursor_.accept("z")) return true;
    if (cursor_.peek() != '+' && cursor_.peek() != '-') return false;
    const int sign = cursor_.accept_sign() ? -1 : 1;
    for (int64_t unit = kMicrosPerHour; unit >= kMicrosPerSecond; unit /= 60) {
      if (unit != kMicrosPerHour && cursor_.at_digit(1)) cursor_.accept(":");
      if (!cursor_.at_digit() || !cursor_.at_digit(1)) return unit != kMicrosPerHour;
      *offset_ += sign * unit * cursor_.number(2).value_or(0);
    }
    return true;
  }

  bool zone() {
    const auto is_in_name = [](char byte) {
      return std::string_view("abcdefghijklmnopqrstuvwxyz0123456789_/+-:").find(ascii_lower(byte)) !=
             std::string_view::npos;
    };
    std::string text;
    while (is_in_name(cursor_.peek())) text += cursor_.take();
    zone_ = TimeZone::find(text);
    return zone_.has_value();
  }

  std::optional<int64_t> day() const {
    const auto date = checked_days_from_civil(year_, month_, day_);
    if (!date || has_date_) return date;
    if (week_kind_ == 0) return *date + day_of_year_ - 1;
    // The weeks of %U start on Sunday, and the others on Monday.
    const int start = week_kind_ == 'U' ? 0 : 1;
    const int64_t first_week =
        week_kind_ == 'V' ? thursday_of(*date + 3) - 3 : *date + (7 + start - day_of_week(*date)) % 7;
    return first_week + (week_ - 1) * 7 + (weekday_ < 0 ? 0 : (weekday_ + 7 - start) % 7);
  }

  TextCursor cursor_;
  int64_t year_ = 1900, month_ = 1, day_ = 1, day_of_year_ = 1, week_ = 0, weekday_ = -1;
  int64_t hour_ = 0, minute_ = 0, second_ = 0, nanos_ = 0;
  bool has_date_ = false;
  char week_kind_ = 0;
  std::optional<bool> is_afternoon_;
  std::optional<int64_t> offset_;
  std::optional<TimeZone> zone_;
};

}  // namespace

std::optional<TimeFormat::Reading> TimeFormat::read(std::string_view text) const {
  if (FieldReader reader(text); reader.read(items)) return reader.finish();
  for (const std::string_view word : {"infinity", "-infinity", "epoch"}) {
    if (equals_ignoring_case(text, word)) return Reading{parse_temporal(word, TypeId::Timestamp).value_or(0)};
  }
  return std::nullopt;
}

}  // namespace thresher
