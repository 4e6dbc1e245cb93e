#include "types/value_text.h"

#include <fmt/format.h>

#include <cstdlib>
#include <iterator>

#include <fmt/compile.h>
#include <algorithm>
#include <charconv>
#include "types/calendar.h"
#include "types/nested_text.h"
#include "types/temporal_types.h"
#include "types/unsigned_huge.h"
#include "types/variant.h"
#include "types/wide_decimal.h"
#include "types/zoned_time.h"

namespace thresher {
namespace {

void append_decimal(const LogicalType& type, Int128 value, std::string& out) {
  if (value < 0) out += '-';
  const UInt128 magnitude = value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
  const int leading_digits = type.precision() > type.scale() ? 1 : 0;
  fmt::format_to(std::back_inserter(out), "{:0{}}", magnitude, type.scale() + leading_digits);
  if (type.scale() > 0) out.insert(out.size() - type.scale(), 1, '.');
}

/// Writes exactly `count` digits, and returns their end.
char* write_digits(char* out, uint32_t number, int count) {
  for (int place = count; place-- > 0; number /= 10) out[place] = static_cast<char>('0' + number % 10);
  return out + count;
}

/// Writes at least `count` digits. There must be room for 20.
[[gnu::always_inline]] inline char* write_padded(char* out, uint64_t number, int count) {
  if (number >= static_cast<uint64_t>(kPowersOfTen[count])) return std::to_chars(out, out + 20, number).ptr;
  return write_digits(out, static_cast<uint32_t>(number), count);
}

void append_date(int32_t days, std::string& out) {
  const CivilDate date = civil_from_days(days);
  char text[32];
  char* end = write_padded(text, date.year <= 0 ? 1 - date.year : date.year, 4);
  for (const int32_t part : {date.month, date.day}) {
    *end++ = '-';
    end = write_digits(end, part, 2);
  }
  out.append(text, end - text);
  if (date.year <= 0) out += " (BC)";
}

/// `ticks` have `fraction_digits` digits after the second.
[[gnu::always_inline]] inline void append_clock(uint64_t ticks, int fraction_digits, std::string& out) {
  const auto per_second = static_cast<uint64_t>(kPowersOfTen[fraction_digits]);
  const uint64_t seconds = ticks / per_second;
  char text[40];
  char* end = write_padded(text, seconds / 3600, 2);
  for (const uint64_t part : {seconds / 60 % 60, seconds % 60}) {
    *end++ = ':';
    end = write_digits(end, static_cast<uint32_t>(part), 2);
  }
  if (ticks % per_second != 0) {
    *end++ = '.';
    end = write_digits(end, static_cast<uint32_t>(ticks % per_second), fraction_digits);
    while (end[-1] == '0') --end;
  }
  out.append(text, end - text);
}

template <typename T>
bool append_if_infinite(T value, std::string& out) {
  if (is_finite_time(value)) return false;
  out += value > 0 ? "infinity" : "-infinity";
  return true;
}

template <bool kInNanos>
void append_timestamp(TypeId type, int64_t ticks, TimeZone zone, std::string& out) {
  if (append_if_infinite(ticks, out)) return;
  constexpr int64_t kPerMicro = kInNanos ? 1000 : 1;
  constexpr int64_t kPerDay = kMicrosPerDay * kPerMicro;
  const int64_t offset = is_zoned(type) ? zone.offset_at(floor_divide(ticks, kPerMicro)) : 0;
  const int64_t time = floor_modulo(ticks, kPerDay) + offset * kPerMicro;
  append_date(static_cast<int32_t>(floor_divide(ticks, kPerDay) + floor_divide(time, kPerDay)), out);
  out += ' ';
  append_clock(floor_modulo(time, kPerDay), kInNanos ? 9 : 6, out);
  if (is_zoned(type)) append_offset_text(offset, out);
}

void append_span(int32_t months, int32_t days, int64_t ticks, int fraction_digits, std::string& out) {
  const size_t start = out.size();
  const auto append_part = [&](int32_t count, std::string_view unit) {
    if (count == 0) return;
    fmt::format_to(std::back_inserter(out), "{}{} {}{}", out.size() > start ? " " : "", count, unit,
                   count == 1 || count == -1 ? "" : "s");
  };
  append_part(months / 12, "year");
  append_part(months % 12, "month");
  append_part(days, "day");
  if (out.size() > start) {
    if (ticks == 0) return;
    out += ' ';
  }
  if (ticks < 0) out += '-';
  append_clock(ticks < 0 ? -static_cast<uint64_t>(ticks) : ticks, fraction_digits, out);
}

void append_uuid(Int128 uuid, std::string& out) {
  const auto digits = static_cast<UInt128>(uuid ^ kInt128Min);
  char text[36];
  char* next = text;
#pragma unroll
  for (int digit = 0; digit < 32; ++digit) {
    if (digit == 8 || digit == 12 || digit == 16 || digit == 20) *next++ = '-';
    *next++ = "0123456789abcdef"[static_cast<size_t>(digits >> (124 - 4 * digit) & 15)];
  }
  out.append(text, sizeof(text));
}

struct BoxedCell {
  const Value& value;
  TimeZone zone;

  const LogicalType& type() const { return value.type(); }
  bool is_null() const { return value.is_null(); }
  size_t size() const { return value.children().size(); }
  BoxedCell part(size_t index) const { return {value.children()[index], zone}; }

  void append_scalar(std::string& out) const {
    if (type().is_stored_as_integer()) return append_integer_text(type(), value.as_integer(), out, zone);
    if (type().is_floating()) return append_floating_text(type(), value.as_double(), out);
    if (type().is_string()) return append_stored_string_text(type(), value.as_string(), out);
    type().id() == TypeId::Interval ? append_interval_text(value.as_interval(), out)
                                    : append_interval_text(value.as_nano_interval(), out);
  }
};

}  // namespace

void append_offset_text(int64_t micros, std::string& out) {
  out += micros < 0 ? '-' : '+';
  append_clock(std::abs(micros), 6, out);
  while (out.ends_with(":00")) out.resize(out.size() - 3);
}

void append_integer_text(const LogicalType& type, Int128 value, std::string& out, TimeZone zone) {
  switch (type.id()) {
    case TypeId::Boolean: out += value != 0 ? "true" : "false"; break;
    case TypeId::Decimal: append_decimal(type, value, out); break;
    case TypeId::Date:
      if (!append_if_infinite(static_cast<int32_t>(value), out))
        append_date(static_cast<int32_t>(value), out);
      break;
    case TypeId::Time: append_clock(static_cast<uint64_t>(value), 6, out); break;
    case TypeId::TimeNs: append_clock(static_cast<uint64_t>(value), 9, out); break;
    case TypeId::Duration: append_span(0, 0, static_cast<int64_t>(value), type.scale(), out); break;
    case TypeId::TimeTz: {
      const ZonedTime time = ZonedTime::of(static_cast<int64_t>(value));
      append_clock(time.micros, 6, out);
      append_offset_text(time.offset_micros(), out);
      break;
    }
    case TypeId::UHugeInt: fmt::format_to(std::back_inserter(out), "{}", unsigned_of_stored(value)); break;
    case TypeId::Uuid: append_uuid(value, out); break;
    case TypeId::Enum: out += type.labels()[static_cast<size_t>(value)]; break;
    case TypeId::Timestamp:
    case TypeId::TimestampTz:
      append_timestamp<false>(type.id(), static_cast<int64_t>(value), zone, out);
      break;
    case TypeId::TimestampNs:
    case TypeId::TimestampTzNs:
      append_timestamp<true>(type.id(), static_cast<int64_t>(value), zone, out);
      break;
    default:
      if (value == static_cast<int64_t>(value)) {
        const fmt::format_int digits(static_cast<int64_t>(value));
        out.append(digits.data(), digits.size());
      } else {
        fmt::format_to(std::back_inserter(out), "{}", value);
      }
  }
}

void append_floating_text(const LogicalType& type, double value, std::string& out) {
  char text[32];
  char* const end = type.id() == TypeId::Float
                        ? fmt::format_to(text, FMT_COMPILE("{}"), static_cast<float>(value))
                        : fmt::format_to(text, FMT_COMPILE("{}"), value);
  out.append(text, end - text);
  if (std::all_of(text, end, [](char byte) { return byte == '-' || (byte >= '0' && byte <= '9'); }))
    out += ".0";
}

void append_interval_text(Interval value, std::string& out) {
  append_span(value.months, value.days, value.micros, 6, out);
}

void append_interval_text(NanoInterval value, std::string& out) {
  append_span(value.months, value.days, value.nanos, 9, out);
}

void append_wide_decimal_text(const LogicalType& type, std::string_view stored, std::string& out) {
  constexpr int kLowDigits = LogicalType::kMaxPrecision;
  const Int256 value = wide_decimal_digits(stored);
  if (value < 0) out += '-';
  const Int256 magnitude = value < 0 ? -value : value;
  const auto high = static_cast<UInt128>(magnitude / kWidePowersOfTen[kLowDigits]);
  const auto low = static_cast<UInt128>(magnitude - high * kWidePowersOfTen[kLowDigits]);
  const std::string digits = high == 0 ? fmt::to_string(low) : fmt::format("{}{:0{}}", high, low, kLowDigits);
  fmt::format_to(std::back_inserter(out), "{:0>{}}", digits,
                 type.scale() + (type.precision() > type.scale() ? 1 : 0));
  if (type.scale() > 0) out.insert(out.size() - type.scale(), 1, '.');
}

void append_blob_text(std::string_view bytes, std::string& out) {
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out += byte;
    } else {
      constexpr std::string_view kDigits = "0123456789ABCDEF";
      out += {'\\', 'x', kDigits[static_cast<uint8_t>(byte) >> 4], kDigits[byte & 15]};
    }
  }
}

void append_stored_string_text(const LogicalType& type, std::string_view stored, std::string& out) {
  if (type.id() == TypeId::Blob) return append_blob_text(stored, out);
  if (type.id() == TypeId::WideDecimal) return append_wide_decimal_text(type, stored, out);
  if (type.id() == TypeId::Variant) return append_variant_text(Variant(stored.data()), out);
  out += stored;
}

std::string value_text(const Value& value, TimeZone zone) {
  std::string text;
  append_cell_text(BoxedCell{value, zone}, text);
  return text;
}

}  // namespace thresher
