#include "types/value_text.h"

#include <fmt/format.h>

#include <cstdlib>
#include <iterator>

#include "types/calendar.h"

namespace thresher {
namespace {

void append_decimal(const LogicalType& type, Int128 value, std::string& out) {
  if (value < 0) out += '-';
  const UInt128 magnitude = value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
  const int leading_digits = type.precision() > type.scale() ? 1 : 0;
  fmt::format_to(std::back_inserter(out), "{:0{}}", magnitude, type.scale() + leading_digits);
  if (type.scale() > 0) out.insert(out.size() - type.scale(), 1, '.');
}

void append_date(int32_t days, std::string& out) {
  const CivilDate date = civil_from_days(days);
  const bool is_bc = date.year <= 0;
  fmt::format_to(std::back_inserter(out), "{:04}-{:02}-{:02}{}", is_bc ? 1 - date.year : date.year,
                 date.month, date.day, is_bc ? " (BC)" : "");
}

/// `ticks` have `fraction_digits` digits after the second.
void append_clock(uint64_t ticks, int fraction_digits, std::string& out) {
  const auto per_second = static_cast<uint64_t>(kPowersOfTen[fraction_digits]);
  const uint64_t seconds = ticks / per_second;
  fmt::format_to(std::back_inserter(out), "{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60,
                 seconds % 60);
  if (ticks % per_second == 0) return;
  fmt::format_to(std::back_inserter(out), ".{:0{}}", ticks % per_second, fraction_digits);
  while (out.back() == '0') out.pop_back();
}

template <typename T>
bool append_if_infinite(T value, std::string& out) {
  if (is_finite_time(value)) return false;
  out += value > 0 ? "infinity" : "-infinity";
  return true;
}

void append_timestamp(TypeId type, int64_t ticks, std::string& out) {
  if (append_if_infinite(ticks, out)) return;
  const bool in_nanos = type == TypeId::TimestampNs;
  const int64_t per_day = kMicrosPerDay * (in_nanos ? 1000 : 1);
  append_date(static_cast<int32_t>(floor_divide(ticks, per_day)), out);
  out += ' ';
  append_clock(floor_modulo(ticks, per_day), in_nanos ? 9 : 6, out);
  if (type == TypeId::TimestampTz) out += "+00";
}

}  // namespace

void append_integer_text(const LogicalType& type, Int128 value, std::string& out) {
  switch (type.id()) {
    case TypeId::Boolean: out += value != 0 ? "true" : "false"; break;
    case TypeId::Decimal: append_decimal(type, value, out); break;
    case TypeId::Date:
      if (!append_if_infinite(static_cast<int32_t>(value), out))
        append_date(static_cast<int32_t>(value), out);
      break;
    case TypeId::Time: append_clock(static_cast<uint64_t>(value), 6, out); break;
    case TypeId::Timestamp:
    case TypeId::TimestampNs:
    case TypeId::TimestampTz: append_timestamp(type.id(), static_cast<int64_t>(value), out); break;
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
  const size_t start = out.size();
  if (type.id() == TypeId::Float) {
    fmt::format_to(std::back_inserter(out), "{}", static_cast<float>(value));
  } else {
    fmt::format_to(std::back_inserter(out), "{}", value);
  }
  if (out.find_first_not_of("-0123456789", start) == std::string::npos) out += ".0";
}

void append_interval_text(Interval value, std::string& out) {
  const size_t start = out.size();
  const auto append_part = [&](int32_t count, std::string_view unit) {
    if (count == 0) return;
    fmt::format_to(std::back_inserter(out), "{}{} {}{}", out.size() > start ? " " : "", count, unit,
                   count == 1 || count == -1 ? "" : "s");
  };
  append_part(value.months / 12, "year");
  append_part(value.months % 12, "month");
  append_part(value.days, "day");
  if (out.size() > start) {
    if (value.micros == 0) return;
    out += ' ';
  }
  if (value.micros < 0) out += '-';
  const auto micros = static_cast<uint64_t>(value.micros);
  append_clock(value.micros < 0 ? -micros : micros, 6, out);
}

void append_blob_text(std::string_view bytes, std::string& out) {
  for (const char byte : bytes) {
    if (byte >= ' ' && byte <= '~' && byte != '\\' && byte != '\'' && byte != '"') {
      out += byte;
    } else {
      fmt::format_to(std::back_inserter(out), "\\x{:02X}", static_cast<uint8_t>(byte));
    }
  }
}

std::string value_text(const Value& value) {
  if (value.is_null()) return "NULL";
  const LogicalType& type = value.type();
  if (type.id() == TypeId::Varchar) return value.as_string();
  std::string text;
  if (type.is_stored_as_integer()) {
    append_integer_text(type, value.as_integer(), text);
  } else if (type.is_floating()) {
    append_floating_text(type, value.as_double(), text);
  } else if (type.id() == TypeId::Interval) {
    append_interval_text(value.as_interval(), text);
  } else {
    append_blob_text(value.as_string(), text);
  }
  return text;
}

}  // namespace thresher
