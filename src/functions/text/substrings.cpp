// Measuring strings, and finding and taking parts of them. Positions and lengths count characters, from 1.

#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/text/characters.h"
#include "functions/text/text_kernel.h"
#include "kernels/masked_text.h"
#include "kernels/substring_search.h"

namespace thresher {
namespace {

/// No string has this many characters, and sums of a few such numbers do not overflow.
constexpr int64_t kBeyondAnyString = int64_t{1} << 33;

/// A negative start counts from the end, and a negative length takes what lies before the start.
Text substring(Text text, int64_t start, int64_t length) {
  start = std::clamp(start, -kBeyondAnyString, kBeyondAnyString);
  length = std::clamp(length, -2 * kBeyondAnyString, 2 * kBeyondAnyString);
  const int64_t first = start < 0 ? length_of(text) + start : start - 1;
  return length >= 0 ? characters(text, first, first + length) : characters(text, first + length, first);
}

/// Characters `first` to `last`; a negative position counts from the end.
Text slice_text(Text text, int64_t first, int64_t last) {
  const int64_t length = first < 0 || last < 0 ? length_of(text) : 0;
  return characters(text, first < 0 ? first + length : first - 1, last < 0 ? last + length + 1 : last);
}

Text slice_bytes(Text bytes, int64_t first, int64_t last) {
  const int64_t size = std::ssize(bytes);
  const int64_t begin = std::clamp<int64_t>(first < 0 ? first + size : first - 1, 0, size);
  return bytes.substr(begin, std::clamp(last < 0 ? last + size + 1 : last, begin, size) - begin);
}

Text left(Text text, int64_t count) {
  return characters(text, 0, count >= 0 ? count : length_of(text) + count);
}

Text right(Text text, int64_t count) {
  count = std::max(count, -kBeyondAnyString);
  return characters(text, count >= 0 ? length_of(text) - count : -count, kBeyondAnyString);
}

/// A negative index counts from the last part. An empty separator splits into characters.
/// Parts are mostly too short for a search to pay.
Text split_at_byte(Text text, char separator, int64_t index) {
  const auto nth_part = [separator](auto first, auto end, int64_t skipped) {
    for (; first != end && skipped > 0; ++first) skipped -= *first == separator ? 1 : 0;
    return std::pair(first, std::find(first, end, separator));
  };
  if (index > 0) {
    const auto [first, end] = nth_part(text.begin(), text.end(), index - 1);
    return {first, end};
  }
  const auto [last, before] = nth_part(text.rbegin(), text.rend(), -(index + 1));
  return {before.base(), last.base()};
}

Text split_part(Text text, Text separator, int64_t index) {
  if (separator.size() == 1 && index != 0) return split_at_byte(text, separator[0], index);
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

int64_t count_graphemes(Text text) {
  if (are_characters_graphemes(text)) return length_of(text);
  int64_t count = 0;
  for (; !text.empty(); ++count) take_grapheme(text);
  return count;
}

/// A negative count leaves out so many at the end.
Text left_graphemes(Text text, int64_t count) {
  Text rest = text;
  for (count += count < 0 ? count_graphemes(text) : 0; count > 0 && !rest.empty(); --count)
    take_grapheme(rest);
  return text.substr(0, text.size() - rest.size());
}

Text grapheme_substring(Text text, int64_t start, int64_t length) {
  if (are_characters_graphemes(text)) return substring(text, start, length);
  start = std::clamp(start, -kBeyondAnyString, kBeyondAnyString);
  length = std::clamp(length, -2 * kBeyondAnyString, 2 * kBeyondAnyString);
  const int64_t place = start < 0 ? count_graphemes(text) + start : start - 1;
  const Text head = left_graphemes(text, std::max<int64_t>({place, place + length, 0}));
  return head.substr(left_graphemes(head, std::max<int64_t>(std::min(place, place + length), 0)).size());
}

Text right_graphemes(Text text, int64_t count) {
  if (count == 0) return {};
  return text.substr(left_graphemes(text, -std::max(count, -kBeyondAnyString)).size());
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

FunctionTable& add_trims(FunctionTable& table, std::string_view name, bool from_start, bool from_end) {
  table.add({name}, {TypeId::Varchar}, TypeId::Varchar,
            row_kernel([=](Text text) { return trim(text, from_start, from_end, is_space_character); }));
  return table.add(
      {name}, {TypeId::Varchar, TypeId::Varchar}, TypeId::Varchar, row_kernel([=](Text text, Text set) {
        return trim(text, from_start, from_end, [set](Text one) { return set.find(one) != Text::npos; });
      }));
}

ScalarKernel length_kernel() {
  return [general = row_kernel([](Text text) { return length_of(text); })](std::span<const Vector> arguments,
                                                                           size_t count, Vector& result) {
    const MaskedText* masked = masked_text();
    if (masked == nullptr || !arguments[0].is_flat()) return general(arguments, count, result);
    masked->count_characters(arguments[0].values<StringView>(), count,
                             result.reset<int64_t>(result.type(), count));
  };
}

void add_measures(FunctionTable& table) {
  using enum TypeId;
  const ScalarKernel byte_count = row_kernel([](StringView text) { return int64_t{text.size()}; });
  table.add({"length", "len", "char_length", "character_length"}, {Varchar}, BigInt, length_kernel())
      .doc("text", "The number of characters, which are Unicode code points.", "length('né')", "2");
  table.add({"length_grapheme"}, {Varchar}, BigInt, row_kernel(count_graphemes))
      .doc("text", "The number of letters that a reader sees.", "length_grapheme('e' || chr(769))", "1");
  table.add({"strlen"}, {Varchar}, BigInt, byte_count)
      .doc("text", "The number of bytes.", "strlen('né')", "3");
  table.add({"octet_length"}, {Blob}, BigInt, byte_count)
      .doc("blob", "The number of bytes.", R"(octet_length('\x00a'::BLOB))", "2");
  table
      .add({"bit_length"}, {Varchar}, BigInt,
           row_kernel([](StringView text) { return 8 * int64_t{text.size()}; }))
      .doc("text", "The number of bits.", "bit_length('né')", "24");
}

void add_searches(FunctionTable& table) {
  using enum TypeId;
  table
      .add({"starts_with", "prefix", "^@"}, {Varchar, Varchar}, Boolean,
           row_kernel([](Text text, Text prefix) { return text.starts_with(prefix); }))
      .doc("text, prefix", "Whether the text starts so.", "starts_with('barley', 'bar')", "true");
  table
      .add({"ends_with", "suffix"}, {Varchar, Varchar}, Boolean,
           row_kernel([](Text text, Text suffix) { return text.ends_with(suffix); }))
      .doc("text, suffix", "Whether the text ends so.", "ends_with('barley', 'bar')", "false");
  table
      .add({"contains"}, {Varchar, Varchar}, Boolean,
           row_kernel([](Text text, Text needle) { return find_substring(text, needle) != Text::npos; }))
      .doc("text, part", "Whether the part occurs in the text.", "contains('barley', 'rl')", "true");
  table.add({"strpos", "instr", "position"}, {Varchar, Varchar}, BigInt, row_kernel(position))
      .doc("text, part", "Where the part first occurs, or 0; also `position(part IN text)`.",
           "strpos('barley', 'rl')", "3");
}

}  // namespace

void add_substring_functions(FunctionTable& table) {
  using enum TypeId;
  add_measures(table);
  add_searches(table);
  table.add({"substring", "substr"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t start) { return substring(text, start, INT64_MAX); }));
  table
      .add(
          {"substring", "substr"}, {Varchar, BigInt, BigInt}, Varchar,
          row_kernel([](Text text, int64_t start, int64_t length) { return substring(text, start, length); }))
      .doc("text, start [, length]", "The characters from `start` on; also `text[first:last]`.",
           "substring('barley', 2, 3)", "arl");
  table.add({"array_extract", "list_extract", "list_element"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t position) { return substring(text, position, 1); }));
  table.add({"array_slice", "list_slice"}, {Varchar, BigInt, BigInt}, Varchar, row_kernel(slice_text));
  table.add({"array_slice", "list_slice"}, {Blob, BigInt, BigInt}, Blob, row_kernel(slice_bytes));
  table.add({"left"}, {Varchar, BigInt}, Varchar, row_kernel(left))
      .doc("text, count", "The first characters, or for a negative count all but the last.",
           "left('barley', 3)", "bar");
  table.add({"right"}, {Varchar, BigInt}, Varchar, row_kernel(right))
      .doc("text, count", "The last characters, or for a negative count all but the first.",
           "right('barley', 3)", "ley");
  table.add({"substring_grapheme"}, {Varchar, BigInt}, Varchar,
            row_kernel([](Text text, int64_t start) { return grapheme_substring(text, start, INT64_MAX); }));
  table.add({"substring_grapheme"}, {Varchar, BigInt, BigInt}, Varchar, row_kernel(grapheme_substring))
      .doc("text, start [, length]", "As `substring`, in letters that a reader sees.",
           "substring_grapheme('e' || chr(769) || 'pi', 2, 1)", "p");
  table.add({"left_grapheme"}, {Varchar, BigInt}, Varchar, row_kernel(left_graphemes))
      .doc("text, count", "`left` in the letters that a reader sees.",
           "length(left_grapheme('e' || chr(769) || 'pi', 1))", "2");
  table.add({"right_grapheme"}, {Varchar, BigInt}, Varchar, row_kernel(right_graphemes))
      .doc("text, count", "`right` in the letters that a reader sees.",
           "right_grapheme('e' || chr(769) || 'pi', -1)", "pi");
  table.add({"split_part"}, {Varchar, Varchar, BigInt}, Varchar, row_kernel(split_part))
      .doc("text, separator, position", "One of the parts between separators.", "split_part('a,b,c', ',', 2)",
           "b");
  add_trims(table, "trim", true, true)
      .doc("text [, characters]", "Without spaces, or those characters, at either end.", "trim('-oat-', '-')",
           "oat");
  add_trims(table, "ltrim", true, false)
      .doc("text [, characters]", "The same at the start only.", "ltrim('-oat-', '-')", "oat-");
  add_trims(table, "rtrim", false, true)
      .doc("text [, characters]", "The same at the end only.", "rtrim('-oat-', '-')", "-oat");
}

}  // namespace thresher
