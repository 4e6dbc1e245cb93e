#include "formats/text/cell_parser.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/array.h"
#include "base/error.h"
#include "functions/coercion.h"
#include "functions/numeric_dispatch.h"
#include "kernels/column_builder.h"
#include "kernels/utf8.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/text_parse.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

using Cells = std::span<const std::string_view>;
using CellRows = std::span<const uint32_t>;
using Spelling = CellFormat::Spelling;
using Surprise = CellFormat::Surprise;

constexpr uint32_t kIsoDatesOnly = 1 << kIsoDateSpelling;

TypeId text_type_of(const CellFormat& format) {
  return format.spelling == Spelling::Document ? TypeId::Json : TypeId::Varchar;
}

}  // namespace

CellParser::CellParser(CellFormat format, const TextConventions& conventions, bool trims)
    : format_(format),
      trims_(trims),
      zone_(conventions.zone),
      timestamp_format_(conventions.timestamp_format) {
  for (uint32_t left = format.date_spellings; left != 0; left &= left - 1)
    dates_.emplace_back(std::countr_zero(left), conventions.date_format);
  if (format.spelling == Spelling::Grouped || conventions.has_thousands) marks_ = {'.', ','};
  if (format.spelling == Spelling::Comma || conventions.decimal_separator == ',') marks_ = {',', '.'};
  if (format.is_given) cast_ = bind_cast(text_type_of(format), format.type, true, zone_);
}

Vector CellParser::cast(std::string_view text) const {
  std::string plain(text);
  if (format_.type.is_numeric() && marks_.group != 0) {
    // A mark in the wrong place must not be dropped: 1.5 is not 15.
    double number = 0;
    if (text.find(marks_.group) == std::string_view::npos || read_number(text, marks_, number))
      std::erase(plain, marks_.group);
    else
      plain.clear();
    std::ranges::replace(plain, marks_.point, '.');
  }
  const Vector argument = Vector::constant(Value::string(std::move(plain), text_type_of(format_)));
  Vector result(format_.type);
  cast_.kernel({&argument, 1}, 1, result);
  return result;
}

bool CellParser::is_missing(std::string_view text) const {
  return text.data() == nullptr || (trims_ && text.empty()) || is_missing_marker(text);
}

template <typename T, typename Read>
std::optional<size_t> CellParser::parse_each(Cells cells, CellRows rows, Vector& out, Read read) const {
  T* values = out.reset<T>(format_.type, cells.size());
  for (const uint32_t row : rows) {
    if (cells[row].data() != nullptr && read(cells[row], values[row])) [[likely]]
      continue;
    const std::string_view text = trims_ ? without_padding(cells[row]) : cells[row];
    if (is_missing(text)) {
      values[row] = {};
      out.set_null(row);
    } else if (text.size() == cells[row].size() || !read(text, values[row])) {
      // A cast would take 01/02/03 for a date in the year 1.
      if (!format_.is_given || format_.date_spellings != kIsoDatesOnly ||
          format_.spelling == Spelling::Unclear)
        return row;
      const Vector value = cast(text);
      if (value.is_null(0)) return row;
      values[row] = value.at<T>(0);
    }
  }
  return std::nullopt;
}

std::optional<size_t> CellParser::cast_each(Cells cells, CellRows rows, Vector& out) const {
  ColumnBuilder column(format_.type);
  const Vector null = Vector::null_constant(format_.type);
  for (const uint32_t row : rows) {
    if (cells[row].data() == nullptr || (format_.type.is_numeric() && is_missing(cells[row]))) continue;
    const Vector value = cast(cells[row]);
    if (value.is_null(0)) return row;
    while (column.size() < row) column.append(null, Rows::all(1));
    column.append(value, Rows::all(1));
  }
  while (column.size() < cells.size()) column.append(null, Rows::all(1));
  out = column.finish();
  return std::nullopt;
}

/// Of any width up to 64 bits, and decimals held in those.
std::optional<size_t> CellParser::parse_integers(Cells cells, CellRows rows, Vector& out) const {
  const LogicalType& type = format_.type;
  if (type.id() == TypeId::BigInt && marks_.group != 0) {
    return parse_each<int64_t>(cells, rows, out, [marks = marks_](std::string_view text, int64_t& value) {
      double number = 0;
      if (read_integer(text, value)) return true;
      if (text.find(marks.point) != std::string_view::npos || !read_number(text, marks, number) ||
          !(std::abs(number) <= 0x1p53))
        return false;
      value = static_cast<int64_t>(number);
      return static_cast<double>(value) == number;
    });
  }
  if (type.id() == TypeId::BigInt)
    return parse_each<int64_t>(
        cells, rows, out, [](std::string_view text, int64_t& value) { return read_integer(text, value); });
  const auto parse_as = [&]<typename T>(T /*zero*/) {
    return parse_each<T>(cells, rows, out,
                         [range = exact_range(type), scale = static_cast<size_t>(type.scale()),
                          point = marks_.point](std::string_view text, T& value) {
                           ShortNumber number;
                           if (!read_short_number(text, point, number) || number.scale > scale) return false;
                           const Int128 digits = Int128{number.digits} *
                                                 static_cast<int64_t>(kPowersOfTen[scale - number.scale]);
                           value = static_cast<T>(digits);
                           return range.contains(digits);
                         });
  };
  switch (type.width()) {
    case 1: return parse_as(uint8_t{});
    case 2: return parse_as(uint16_t{});
    case 4: return parse_as(uint32_t{});
    default: return parse_as(uint64_t{});
  }
}

std::optional<size_t> CellParser::parse_doubles(Cells cells, CellRows rows, Vector& out) const {
  if (format_.surprise != Surprise::LostDigits) {
    return parse_each<double>(cells, rows, out, [marks = marks_](std::string_view text, double& value) {
      return read_number(text, marks, value);
    });
  }
  return parse_each<double>(cells, rows, out, [marks = marks_](std::string_view text, double& value) {
    return read_number(text, marks, value) &&
           (text.size() <= 15 || !fixed_point_scale(text) || double_keeps_digits(text));
  });
}

std::optional<size_t> CellParser::find_surprise(Cells cells, CellRows rows) const {
  // Fewer values than this may be numbers by chance.
  constexpr size_t kLeastNumbers = 32;
  size_t numbers = 0;
  size_t others = 0;
  for (const uint32_t row : rows) {
    if (cells[row].data() == nullptr) continue;
    if (format_.surprise == Surprise::AnyCell) return row;
    const std::string_view text = trims_ ? without_padding(cells[row]) : cells[row];
    if (is_missing(text)) continue;
    if (format_.surprise == Surprise::AnyValue) return row;
    double number = 0;
    ++(starts_as_number(text) && (read_number(text, {}, number) || read_number(text, {',', '.'}, number))
           ? numbers
           : others);
    if (!are_nearly_all(rows.size() - others, others)) return std::nullopt;
  }
  return numbers >= kLeastNumbers && are_nearly_all(numbers, others) ? std::optional<size_t>(rows[0])
                                                                     : std::nullopt;
}

bool CellParser::read_moment(std::string_view text, CellMoment& out) const {
  if (format_.spelling == Spelling::Formatted) return read_formatted_moment(timestamp_format_, text, out);
  return dates_[0].read(text, out) &&
         std::all_of(dates_.begin() + 1, dates_.end(), [&](const MomentReader& rival) {
           CellMoment moment;
           return rival.read(text, moment) && moment == out;
         });
}

bool CellParser::read_timestamp(std::string_view text, int64_t& out) const {
  const TypeId type = format_.type.id();
  CellMoment moment;
  if (!read_moment(text, moment)) return false;
  if (!format_.is_given &&
      ((moment.offset && !is_zoned(type)) || (moment.nanos % 1000 != 0 && !is_in_nanos(type))))
    return false;
  if (!is_finite_time(moment.days)) {
    out = moment.days > 0 ? kInfinity<int64_t> : -kInfinity<int64_t>;
    return true;
  }
  std::optional<int64_t> micros = make_timestamp(moment.days, moment.nanos / 1000);
  if (micros && is_zoned(type))
    micros = moment.offset ? finite_ticks(Int128{*micros} - *moment.offset) : zone_.to_instant(*micros);
  const auto ticks =
      micros && is_in_nanos(type) ? finite_ticks(Int128{*micros} * 1000 + moment.nanos % 1000) : micros;
  out = ticks.value_or(0);
  return ticks.has_value();
}

std::optional<size_t> CellParser::parse(Cells cells, CellRows rows, Vector& out) const {
  const LogicalType& type = format_.type;
  if (format_.spelling == Spelling::Unclear) {
    const auto has_mark = [&](uint32_t row) {
      return cells[row].find_first_of(".,") != std::string_view::npos;
    };
    if (const auto marked = std::ranges::find_if(rows, has_mark); marked != rows.end()) return *marked;
  }
  if (type.id() == TypeId::Varchar || (type.id() == TypeId::Json && !format_.is_given)) {
    if (const auto row = format_.surprise == Surprise::None ? std::nullopt : find_surprise(cells, rows))
      return row;
    auto* views = out.reset<StringView>(type, cells.size());
    for (const uint32_t row : rows) {
      const std::string_view text = cells[row];
      views[row] = text.data() != nullptr
                       ? StringView::from_padded(text.data(), static_cast<uint32_t>(text.size()))
                       : StringView{};
      if (text.data() == nullptr) out.set_null(row);
    }
    return std::nullopt;
  }
  if (type.id() == TypeId::Boolean) return parse_each<uint8_t>(cells, rows, out, read_boolean);
  if (type.id() == TypeId::HugeInt) return parse_each<Int128>(cells, rows, out, read_huge_integer);
  if ((type.is_integer() || type.is_decimal()) && type.width() <= sizeof(int64_t))
    return parse_integers(cells, rows, out);
  if (type.is_decimal() && !format_.is_given) {
    return parse_each<Int128>(cells, rows, out, [&](std::string_view text, Int128& value) {
      const std::optional<size_t> scale = fixed_point_scale(text);
      const auto digits =
          scale == 0 || scale == type.scale() ? parse_exact(text, type.scale()) : std::nullopt;
      value = digits.value_or(0);
      return digits && exact_range(type).contains(value);
    });
  }
  if (type.id() == TypeId::Double) return parse_doubles(cells, rows, out);
  if (type.id() == TypeId::Date) {
    const bool is_iso = format_.date_spellings == kIsoDatesOnly && format_.spelling == Spelling::Plain;
    return parse_each<int32_t>(cells, rows, out, [&](std::string_view text, int32_t& days) {
      if (is_iso && read_iso_date(text, days)) return true;
      CellMoment moment;
      const bool is_date = read_moment(text, moment) && (!moment.has_clock || format_.is_given);
      days = moment.days;
      return is_date;
    });
  }
  if (const int64_t unit = type.refinement().timestamp_unit; unit > 0) {
    return parse_each<int64_t>(cells, rows, out, [&](std::string_view text, int64_t& micros) {
      if (!read_timestamp(text, micros)) return false;
      if (is_finite_time(micros)) micros = divide_rounding(micros, unit) * unit;
      return true;
    });
  }
  if (is_timestamp(type.id()))
    return parse_each<int64_t>(
        cells, rows, out, [&](std::string_view text, int64_t& ticks) { return read_timestamp(text, ticks); });
  if (!is_time(type.id())) return cast_each(cells, rows, out);
  return parse_each<int64_t>(
      cells, rows, out, [unit = is_in_nanos(type.id()) ? 1 : 1000](std::string_view text, int64_t& ticks) {
        CellMoment moment;
        const bool is_clock = read_time_of_day(text, moment) && moment.nanos % unit == 0;
        ticks = moment.nanos / unit;
        return is_clock;
      });
}

std::optional<Value> CellParser::value_of(std::string_view text) const {
  const Array<char> padded(text.size() + 1);
  std::ranges::copy(text, padded.begin());
  const std::string_view cell(padded.data(), text.size());
  Vector value;
  return parse({&cell, 1}, {identity_indices(), 1}, value) ? std::nullopt : std::optional(value.value_at(0));
}

std::string CellParser::problem_with(std::string_view text) const {
  if (const size_t mark = text.find_first_of(".,");
      format_.spelling == Spelling::Unclear && mark < text.size()) {
    return fmt::format(
        "the {0} in {1} could be a decimal one or mark thousands. Say which with decimal_separator = '{2}' "
        "or "
        "thousands = '{2}'",
        text[mark] == '.' ? "point" : "comma", quoted_excerpt(text), text[mark]);
  }
  if (dates_.size() == 1)
    return fmt::format("{} is not of the type {}", quoted_excerpt(text), format_.type.to_string());
  return fmt::format(
      "the date {} can be read in more than one order, as can all in its column. Say which, as with "
      "dateformat = '{}'",
      quoted_excerpt(text), fmt::join(date_formats(format_.date_spellings), "' or '"));
}

std::string quoted_excerpt(std::string_view text) {
  constexpr size_t kMostCharacters = 100;
  const size_t size = character_bytes(text.substr(0, 4 * kMostCharacters), kMostCharacters);
  return fmt::format("{:?}{}", text.substr(0, size), size < text.size() ? "..." : "");
}

}  // namespace thresher
