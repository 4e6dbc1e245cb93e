#include "functions/json/writing.h"

#include <cmath>

#include <fmt/format.h>

#include "base/error.h"
#include "functions/numeric_dispatch.h"
#include "functions/variant/conversion.h"
#include "kernels/text_index.h"
#include "types/tuple_type.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// What a cast to VARCHAR gives.
std::string plain_text(const Vector& values, size_t row, TimeZone zone) {
  const LogicalType& type = values.type();
  if (type.id() == TypeId::Varchar) return std::string(values.at<StringView>(row).text());
  if (!type.is_stored_as_integer()) return value_text(values.value_at(row), zone);
  std::string text;
  dispatch_integer(type, [&]<typename T>() { append_integer_text(type, values.at<T>(row), text, zone); });
  return text;
}

void append_decimal(std::string digits, const LogicalType& type, TextBuffer& out) {
  constexpr int kDigitsOfDouble = 15;
  if (digits.starts_with('.') || digits.starts_with("-.")) digits.insert(digits.find('.'), 1, '0');
  // As in DuckDB, a decimal that a double holds is written as one.
  if (type.precision() <= kDigitsOfDouble) {
    if (type.scale() == 0) digits += ".0";
    while (digits.ends_with('0') && !digits.ends_with(".0")) digits.pop_back();
  }
  out += digits;
}

/// The bytes before the first that a JSON string must escape.
size_t unescaped_bytes(Text text) {
  const auto needs_escape = [](auto bytes) { return (bytes < ' ') | (bytes == '"') | (bytes == '\\'); };
  constexpr size_t kStep = sizeof(SixteenBytes);
  if (text.size() < kStep)
    return std::ranges::find_if(text, [&](uint8_t byte) { return needs_escape(byte) != 0; }) - text.begin();
  for (size_t next = 0; next < text.size(); next += kStep) {
    const size_t first = std::min(next, text.size() - kStep);
    if (const size_t place = first_set_byte(needs_escape(load_unaligned<SixteenBytes>(&text[first])));
        place < kStep)
      return first + place;
  }
  return text.size();
}

void append_nested(const Vector& values, size_t row, TimeZone zone, TextBuffer& out) {
  const LogicalType& type = values.type();
  const NestedEntry entry = values.at<NestedEntry>(row);
  const bool is_array = type.id() == TypeId::List || is_tuple_type(type);
  const size_t size = type.id() == TypeId::Union    ? 1
                      : type.id() == TypeId::Struct ? type.children().size()
                                                    : entry.length;
  out += is_array ? '[' : '{';
  for (size_t i = 0; i < size; ++i) {
    if (i > 0) out += ',';
    if (type.id() == TypeId::List) {
      append_json(values.children()[0], entry.row + i, zone, out);
    } else if (type.id() == TypeId::Map) {
      const Vector& pairs = values.children()[0];
      const uint32_t pair = pairs.at<NestedEntry>(entry.row + i).row;
      append_json_string(plain_text(pairs.children()[0], pair, zone), out);
      append_json(pairs.children()[1], pair, zone, out += ':');
    } else {
      const size_t child = type.id() == TypeId::Union ? entry.member : i;
      if (!is_array) {
        append_json_string(type.children()[child].name, out);
        out += ':';
      }
      append_json(values.children()[child], entry.row, zone, out);
    }
  }
  out += is_array ? ']' : '}';
}

}  // namespace

void append_json_string(Text text, TextBuffer& out) {
  constexpr Text kEscaped = "\"\\\b\f\n\r\t";
  constexpr Text kEscapes = "\"\\bfnrt";
  out += '"';
  while (!text.empty()) {
    const size_t plain = unescaped_bytes(text);
    out += text.substr(0, plain);
    if (plain == text.size()) break;
    const size_t known = kEscaped.find(text[plain]);
    out += known != Text::npos ? std::string{'\\', kEscapes[known]}
                               : fmt::format("\\u{:04X}", static_cast<int>(text[plain]));
    text.remove_prefix(plain + 1);
  }
  out += '"';
}

void append_json_number(double value, TextBuffer& out) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity";
    return;
  }
  // A string of the thread's own spares an allocation for each number.
  thread_local std::string text;
  text.clear();
  append_floating_text(TypeId::Double, std::abs(value), text);
  if (std::signbit(value)) out += '-';
  const size_t mark = text.find('e');
  if (mark == Text::npos) {
    out += text;
    return;
  }
  // As in JavaScript, only a number outside 1e-6 to 1e21 has an exponent.
  const int exponent = std::stoi(text.substr(mark + 1));
  text.resize(mark);
  if (exponent < -6 || exponent > 20) {
    out += fmt::format("{}e{}", text, exponent);
    return;
  }
  std::erase(text, '.');
  out += exponent < 0 ? fmt::format("0.{:0>{}}", text, text.size() - exponent - 1)
                      : fmt::format("{:0<{}}.0", text, exponent + 1);
}

void append_json(const Vector& values, size_t row, TimeZone zone, TextBuffer& out) {
  const LogicalType& type = values.type();
  if (values.is_null(row)) {
    out += "null";
  } else if (type.is_nested()) {
    append_nested(values, row, zone, out);
  } else if (type.id() == TypeId::Json) {
    out += values.at<StringView>(row).text();
  } else if (type.id() == TypeId::Variant) {
    append_variant_json(Variant(values.at<StringView>(row).data()), out);
  } else if (type.id() == TypeId::Varchar) {
    append_json_string(values.at<StringView>(row).text(), out);
  } else if (type.is_floating()) {
    append_json_number(type.id() == TypeId::Float ? values.at<float>(row) : values.at<double>(row), out);
  } else if (type.is_decimal() || type.id() == TypeId::WideDecimal) {
    append_decimal(plain_text(values, row, zone), type, out);
  } else if (type.id() == TypeId::Integer || type.id() == TypeId::BigInt) {
    const fmt::format_int digits(type.id() == TypeId::Integer ? values.at<int32_t>(row)
                                                              : values.at<int64_t>(row));
    out += Text(digits.data(), digits.size());
  } else if (type.is_integer() || type.id() == TypeId::Boolean || type.id() == TypeId::UHugeInt) {
    out += plain_text(values, row, zone);
  } else {
    append_json_string(plain_text(values, row, zone), out);
  }
}

ScalarKernel json_writing_kernel(TimeZone zone) {
  return [zone](std::span<const Vector> arguments, size_t count, Vector& result) {
    write_texts(count, result,
                [&](size_t row, TextBuffer& out) { append_json(arguments[0], row, zone, out); });
  };
}

}  // namespace thresher
