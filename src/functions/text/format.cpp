// format and printf. A value is a boolean, a HUGEINT, a DOUBLE or a text.

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/characters.h"
#include "functions/text/format_template.h"
#include "functions/text/text_kernel.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace thresher {
namespace {

LogicalType written_type(const LogicalType& type) {
  if (type.id() == TypeId::Boolean) return type;
  return type.is_integer() ? TypeId::HugeInt : type.is_numeric() ? TypeId::Double : TypeId::Varchar;
}

bool is_among(char type, Text types) { return types.find(type) != Text::npos; }

void check_field(const FormatField& field, const FormatTemplate& format, std::span<const LogicalType> types) {
  if (std::max(field.argument, field.width_argument.value_or(0)) >= types.size())
    fail(ErrorKind::InvalidInput, "The format needs more than the {} values that follow it", types.size());
  if (field.width_argument && types[*field.width_argument].id() != TypeId::HugeInt)
    fail(ErrorKind::InvalidInput, "The width that * stands for must be an integer");
  const TypeId type = types[field.argument].id();
  const Text letters = type == TypeId::Varchar   ? "s"
                       : type == TypeId::Double  ? "eEfFgG"
                       : type == TypeId::Boolean ? "bBdiosuxX"
                                                 : "bBcdiouxX";
  const Text noun = type == TypeId::Varchar ? "a text" : type == TypeId::Double ? "a fraction" : "an integer";
  if (field.type != 0 && !is_among(field.type, letters))
    fail(ErrorKind::InvalidInput, "Cannot format {} as '{}': cast it, or use one of '{}'", noun, field.type,
         letters);
  if (field.precision && !format.is_printf && type != TypeId::Varchar && type != TypeId::Double)
    fail(ErrorKind::InvalidInput, "Cannot format {} with a precision: cast it to DOUBLE", noun);
}

void write_padded(TextBuffer& out, const FormatField& field, char usual_alignment, Text prefix, Text text) {
  const char alignment = field.alignment != 0 ? field.alignment : usual_alignment;
  const int64_t missing = field.width == 0 ? 0 : field.width - std::ssize(prefix) - length_of(text);
  const int64_t before = alignment == '>' ? missing : alignment == '^' ? missing / 2 : 0;
  out.repeat(field.fill, before);
  (out += prefix) += text;
  out.repeat(field.fill, missing - before);
}

void write_number(TextBuffer& out, const FormatField& field, bool is_negative, Text base,
                  std::string digits) {
  std::string prefix(is_negative || field.sign != 0 ? 1 : 0, is_negative ? '-' : field.sign);
  prefix += base;
  if (field.separator != 0 && !is_among(field.type, "bBoxX")) {
    for (size_t end = std::min(digits.find_first_not_of("0123456789"), digits.size()); end > 3; end -= 3)
      digits.insert(end - 3, 1, field.separator);
  }
  const int64_t missing = field.width - std::ssize(prefix) - std::ssize(digits);
  const bool is_finite = !is_among(ascii_lower(digits.empty() ? '0' : digits[0]), "in");
  if (field.pads_with_zeros && field.alignment == 0 && missing > 0 && is_finite)
    digits.insert(0, missing, '0');
  write_padded(out, field, '>', prefix, digits);
}

void write_integer(TextBuffer& out, const FormatField& field, Int128 value, bool is_printf) {
  if (field.type == 'c') {
    std::string character;
    if (value != static_cast<int32_t>(value) || !append_character(static_cast<int32_t>(value), character))
      fail(ErrorKind::InvalidInput, "{} is not a Unicode code point", value);
    return write_padded(out, field, '>', "", character);
  }
  const bool is_unsigned = is_printf && !is_among(field.type, "di");
  const bool is_negative = value < 0 && !is_unsigned;
  UInt128 magnitude = is_negative ? -static_cast<UInt128>(value) : value;
  if (is_unsigned && value < 0 && value >= INT64_MIN) magnitude = static_cast<uint64_t>(value);
  const char base = is_among(field.type, "bBoxX") ? field.type : 'd';
  if (base == 'd' && !field.precision && magnitude <= UINT64_MAX)
    return write_number(out, field, is_negative, "", std::to_string(static_cast<uint64_t>(magnitude)));
  const std::string prefix = !field.is_alternate || base == 'd' ? ""
                             : base == 'o'                      ? "0"
                                                                : std::string{'0', base};
  write_number(
      out, field, is_negative, prefix,
      fmt::format(fmt::runtime(fmt::format("{{:0{}{}}}", std::max(field.precision.value_or(1), 1), base)),
                  magnitude));
}

/// The usual case, without a pattern that is parsed for each row. Returns false for a long result.
bool try_fixed_digits(double value, int precision, std::string& digits) {
  char text[64];
  const auto [end, error] = std::to_chars(text, std::end(text), value, std::chars_format::fixed, precision);
  if (error == std::errc()) digits.assign(text, end);
  return error == std::errc();
}

void write_fraction(TextBuffer& out, const FormatField& field, double value) {
  std::string digits;
  if (field.type == 0 && !field.precision) {
    append_floating_text(TypeId::Double, std::abs(value), digits);
  } else if (field.type != 'f' || field.is_alternate ||
             !try_fixed_digits(std::abs(value), field.precision.value_or(6), digits)) {
    const Text alternate = field.is_alternate || field.type == 0 ? "#" : "";
    digits = fmt::format(fmt::runtime(fmt::format("{{:{}.{}{}}}", alternate, field.precision.value_or(6),
                                                  field.type == 0 ? 'g' : field.type)),
                         std::abs(value));
  }
  write_number(out, field, std::signbit(value), "", std::move(digits));
}

void write_field(TextBuffer& out, const FormatField& field, const Vector& values, size_t row,
                 bool is_printf) {
  switch (values.type().id()) {
    case TypeId::HugeInt: return write_integer(out, field, values.at<Int128>(row), is_printf);
    case TypeId::Double: return write_fraction(out, field, values.at<double>(row));
    case TypeId::Boolean:
      if (field.type != 0 && field.type != 's')
        return write_integer(out, field, values.at<uint8_t>(row), is_printf);
      return write_padded(out, field, '<', "", values.at<uint8_t>(row) != 0 ? "true" : "false");
    default:
      write_padded(out, field, '<', "",
                   characters(values.at<StringView>(row).text(), 0, field.precision.value_or(INT32_MAX)));
  }
}

/// A negative width puts the value on the left.
FormatField with_width(FormatField field, Int128 width) {
  if (width < -INT32_MAX || width > INT32_MAX)
    fail(ErrorKind::InvalidInput, "The width {} is too large", width);
  field.width = std::abs(static_cast<int>(width));
  if (width < 0) field.alignment = '<';
  return field;
}

ScalarKernel format_kernel(FormatTemplate format) {
  return [format = std::move(format)](std::span<const Vector> values, size_t count, Vector& result) {
    write_texts(count, result, [&](size_t row, TextBuffer& out) {
      for (size_t i = 0; i < format.fields.size(); ++i) {
        const FormatField& field = format.fields[i];
        write_field(
            out += format.literals[i],
            field.width_argument ? with_width(field, values[*field.width_argument].at<Int128>(row)) : field,
            values[field.argument], row, format.is_printf);
      }
      out += format.literals.back();
    });
  };
}

bool bind_format(ScalarFunction& call) {
  if (call.arguments.empty() || !converts_implicitly(call.arguments[0], TypeId::Varchar)) return false;
  for (const Argument& argument : call.arguments) call.parameter_types.push_back(written_type(argument.type));
  call.result_type = TypeId::Varchar;
  call.can_fail = true;
  const bool has_null =
      std::ranges::count(call.arguments, TypeId::Null, [](auto& each) { return each.type.id(); }) > 0;
  const std::vector<LogicalType> types(call.parameter_types.begin() + 1, call.parameter_types.end());
  compile_argument(call, 0, [=, is_printf = call.name == "printf"](Text text) {
    FormatTemplate format = is_printf ? parse_printf_template(text) : parse_braces_template(text);
    // With a NULL the kernel never runs.
    for (size_t i = 0; i < format.fields.size() && !has_null; ++i)
      check_field(format.fields[i], format, types);
    return format_kernel(std::move(format));
  });
  return true;
}

}  // namespace

void add_format_functions(FunctionTable& table) {
  table.add({"format"}, bind_format)
      .doc("format, value, ...", "The values in place of each `{}`, with options as in Python.",
           "format('{}: {:,.1f}', 'oats', 1234.56)", "oats: 1,234.6");
  table.add({"printf"}, bind_format)
      .doc("format, value, ...", "The values in place of each `%`, with options as in C.",
           "printf('%s: %03d', 'oats', 7)", "oats: 007");
}

}  // namespace thresher
