// Functions of strings. Positions and lengths count characters, from 1.

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "kernels/substring_search.h"
#include "kernels/utf8.h"

namespace thresher {
namespace {

using Text = std::string_view;

/// No string has this many characters, and sums of a few such numbers do not overflow.
constexpr int64_t kBeyondAnyString = int64_t{1} << 33;

int64_t length_of(Text text) { return static_cast<int64_t>(count_characters(text)); }

/// Characters `first` up to `end`, counted from 0 and clamped to the text.
Text characters(Text text, int64_t first, int64_t end) {
  first = std::max<int64_t>(first, 0);
  if (end <= first) return {};
  text.remove_prefix(character_bytes(text, first));
  return end - first >= std::ssize(text) ? text : text.substr(0, character_bytes(text, end - first));
}

/// A negative start counts from the end, and a negative length takes what lies before the start.
Text substring(Text text, int64_t start, int64_t length) {
  start = std::clamp(start, -kBeyondAnyString, kBeyondAnyString);
  length = std::clamp(length, -2 * kBeyondAnyString, 2 * kBeyondAnyString);
  const int64_t first = start < 0 ? length_of(text) + start : start - 1;
  return length >= 0 ? characters(text, first, first + length) : characters(text, first + length, first);
}

/// Characters `first` to `last`; a negative position counts from the end.
Text slice(Text text, int64_t first, int64_t last) {
  const int64_t length = first < 0 || last < 0 ? length_of(text) : 0;
  return characters(text, first < 0 ? first + length : first - 1, last < 0 ? last + length + 1 : last);
}

Text left(Text text, int64_t count) {
  return characters(text, 0, count >= 0 ? count : length_of(text) + count);
}

Text right(Text text, int64_t count) {
  count = std::max(count, -kBeyondAnyString);
  return characters(text, count >= 0 ? length_of(text) - count : -count, kBeyondAnyString);
}

template <typename Predicate>
Text trim(Text text, bool from_start, bool from_end, Predicate is_trimmed) {
  while (from_start && !text.empty()) {
    Text rest = text;
    if (!is_trimmed(take_character(rest))) break;
    text = rest;
  }
  while (from_end && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && !starts_character(text[last])) --last;
    if (!is_trimmed(text.substr(last))) break;
    text = text.substr(0, last);
  }
  return text;
}

/// Raises before a string that is too long is built.
void check_size(Int128 bytes) {
  if (bytes > UINT32_MAX) fail(ErrorKind::OutOfRange, "The result would be a string past the limit of 4 GiB");
}

std::string replace(Text text, Text from, Text to) {
  std::string result;
  for (size_t at = 0; !from.empty() && (at = find_substring(text, from)) != Text::npos;) {
    check_size(result.size() + at + to.size());
    result.append(text, 0, at).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string repeat(Text text, int64_t count) {
  std::string result;
  if (text.empty() || count <= 0) return result;
  check_size(Int128{count} * text.size());
  result.reserve(count * text.size());
  for (int64_t i = 0; i < count; ++i) result += text;
  return result;
}

std::string pad(Text text, int32_t length, Text filler, bool at_start) {
  const int64_t missing = length - length_of(text);
  if (missing <= 0) return std::string(characters(text, 0, length));
  const int64_t filler_length = length_of(filler);
  if (filler_length == 0) fail(ErrorKind::InvalidInput, "Cannot pad '{}' with an empty string", text);
  std::string padding = repeat(filler, missing / filler_length);
  padding += characters(filler, 0, missing % filler_length);
  return at_start ? padding.append(text) : padding.insert(0, text);
}

/// A negative index counts from the last part. An empty separator splits into characters.
Text split_part(Text text, Text separator, int64_t index) {
  if (separator.empty()) return index == 0 ? Text() : substring(text, index, 1);
  if (index < 0) {
    for (size_t at = 0; (at = text.find(separator, at)) != Text::npos; at += separator.size()) ++index;
    index += 2;
  }
  if (index <= 0) return {};
  for (; index > 1; --index) {
    const size_t at = text.find(separator);
    if (at == Text::npos) return {};
    text.remove_prefix(at + separator.size());
  }
  return text.substr(0, text.find(separator));
}

int64_t position(Text text, Text needle) {
  const size_t at = find_substring(text, needle);
  return at == Text::npos ? 0 : length_of(text.substr(0, at)) + 1;
}

std::string character_of(int32_t code) {
  std::string text;
  if (!append_character(code, text)) fail(ErrorKind::InvalidInput, "{} is not a Unicode code point", code);
  return text;
}

template <void kAppend(Text, std::string&)>
void case_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  const ArgumentRows<Text> source(arguments[0]);
  ResultRows<std::string> out(result, count);
  std::string text;
  for (size_t row = 0; row < count; ++row) {
    text.clear();
    kAppend(source[row], text);
    out.set(row, text);
  }
}

/// Joins the arguments that are not NULL; with the first between the others, if `kHasSeparator`.
template <bool kHasSeparator>
void concat_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ResultRows<std::string> out(result, count);
  std::string text;
  for (size_t row = 0; row < count; ++row) {
    if (kHasSeparator && arguments[0].is_null(row)) {
      out.set_null(row);
      continue;
    }
    text.clear();
    Text separator;
    for (const Vector& part : arguments.subspan(kHasSeparator ? 1 : 0)) {
      if (part.is_null(row)) continue;
      text.append(separator).append(part.at<StringView>(row).text());
      if (kHasSeparator) separator = arguments[0].at<StringView>(row).text();
    }
    out.set(row, text);
  }
}

bool bind_concat(ScalarFunction& call) {
  const bool is_operator = call.name == "||";
  const bool has_separator = call.name == "concat_ws";
  if (call.arguments.size() < (is_operator || has_separator ? 2 : 1)) return false;
  if (!has_separator && std::ranges::count(call.arguments, TypeId::List,
                                           [](const Argument& argument) { return argument.type.id(); }) > 0)
    return false;
  const auto is_blob = [](const Argument& argument) { return argument.type.id() == TypeId::Blob; };
  call.result_type =
      is_operator && std::ranges::all_of(call.arguments, is_blob) ? TypeId::Blob : TypeId::Varchar;
  call.parameter_types.assign(call.arguments.size(), call.result_type);
  call.kernel = has_separator ? concat_kernel<true> : concat_kernel<false>;
  call.propagates_nulls = is_operator;
  return true;
}

void add_trims(FunctionTable& table, std::string_view name, bool from_start, bool from_end) {
  table.add({name}, {TypeId::Varchar}, TypeId::Varchar,
            row_kernel([=](Text text) { return trim(text, from_start, from_end, is_space_character); }));
  table.add({name}, {TypeId::Varchar, TypeId::Varchar}, TypeId::Varchar, row_kernel([=](Text text, Text set) {
              return trim(text, from_start, from_end,
                          [set](Text one) { return set.find(one) != Text::npos; });
            }));
}

}  // namespace

void add_string_functions(FunctionTable& table) {
  using enum TypeId;
  table.add({"||", "concat", "concat_ws"}, bind_concat);
  table.add({"lower", "lcase"}, {Varchar}, Varchar, case_kernel<append_lower_case>);
  table.add({"upper", "ucase"}, {Varchar}, Varchar, case_kernel<append_upper_case>);

  const ScalarKernel byte_count = row_kernel([](StringView text) { return int64_t{text.size()}; });
  table.add({"strlen"}, {Varchar}, BigInt, byte_count);
  table.add({"octet_length"}, {Blob}, BigInt, byte_count);
  table.add({"length", "len", "char_length", "character_length"}, {Varchar}, BigInt,
            row_kernel([](Text text) { return length_of(text); }));

  table.add({"substring", "substr"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t start) { return substring(text, start, INT64_MAX); }));
  table.add(
      {"substring", "substr"}, {Varchar, BigInt, BigInt}, Varchar,
      row_kernel([](Text text, int64_t start, int64_t length) { return substring(text, start, length); }));
  table.add({"array_extract", "list_extract"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t position) { return substring(text, position, 1); }));
  table.add({"array_slice", "list_slice"}, {Varchar, BigInt, BigInt}, Varchar,
            row_kernel([](Text text, int64_t first, int64_t last) { return slice(text, first, last); }));
  table.add({"left"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t count) { return left(text, count); }));
  table.add({"right"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t count) { return right(text, count); }));
  table.add({"split_part"}, {Varchar, Varchar, BigInt}, Varchar,
            row_kernel([](Text text, Text by, int64_t index) { return split_part(text, by, index); }));
  add_trims(table, "trim", true, true);
  add_trims(table, "ltrim", true, false);
  add_trims(table, "rtrim", false, true);

  table.add({"starts_with", "prefix"}, {Varchar, Varchar}, Boolean,
            row_kernel([](Text text, Text prefix) { return text.starts_with(prefix); }));
  table.add({"ends_with", "suffix"}, {Varchar, Varchar}, Boolean,
            row_kernel([](Text text, Text suffix) { return text.ends_with(suffix); }));
  table.add({"contains"}, {Varchar, Varchar}, Boolean,
            row_kernel([](Text text, Text needle) { return find_substring(text, needle) != Text::npos; }));
  table.add({"position", "strpos", "instr"}, {Varchar, Varchar}, BigInt,
            row_kernel([](Text text, Text needle) { return position(text, needle); }));

  table.add({"replace"}, {Varchar, Varchar, Varchar}, Varchar,
            row_kernel([](Text text, Text from, Text to) { return replace(text, from, to); }));
  table.add({"repeat"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t count) { return repeat(text, count); }), Failure::Possible);
  for (const bool at_start : {true, false}) {
    table.add(
        {at_start ? "lpad" : "rpad"}, {Varchar, Integer, Varchar}, Varchar,
        row_kernel([=](Text text, int32_t length, Text with) { return pad(text, length, with, at_start); }),
        Failure::Possible);
  }
  table.add({"ascii"}, {Varchar}, Integer, row_kernel([](Text text) { return code_point(text); }));
  table.add({"chr"}, {Integer}, Varchar, row_kernel([](int32_t code) { return character_of(code); }),
            Failure::Possible);
}

}  // namespace thresher
