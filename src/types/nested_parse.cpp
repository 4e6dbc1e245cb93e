// The text of lists, structs and maps, one level at a time.

#include "types/child_names.h"
#include "types/text_cursor.h"
#include "types/text_parse.h"

namespace thresher {
namespace {

bool is_quote(char byte) { return byte == '\'' || byte == '"'; }

/// Passes over a quoted string, and appends it without its quotes and escapes.
bool read_quoted(TextCursor& cursor, std::string& out) {
  const char quote = cursor.take();
  while (!cursor.at_end() && cursor.peek() != quote) {
    if (cursor.peek() == '\\' && cursor.rest().size() > 1) cursor.take();
    out += cursor.take();
  }
  return cursor.accept({&quote, 1});
}

/// Reads up to one of `stops` that is outside all quotes and brackets.
std::optional<Value> read_part(TextCursor& cursor, std::string_view stops) {
  cursor.skip_spaces();
  std::string unquoted;
  if (is_quote(cursor.peek())) {
    if (!read_quoted(cursor, unquoted)) return std::nullopt;
    cursor.skip_spaces();
    return Value::string(std::move(unquoted));
  }
  const std::string_view start = cursor.rest();
  bool starts_value = false;
  for (size_t depth = 0; depth > 0 || stops.find(cursor.peek()) == std::string_view::npos;) {
    if (cursor.at_end()) return std::nullopt;
    if (starts_value && is_quote(cursor.peek())) {
      if (!read_quoted(cursor, unquoted)) return std::nullopt;
      continue;
    }
    const char byte = cursor.take();
    if (std::string_view("[{(").find(byte) != std::string_view::npos) ++depth;
    if (std::string_view("]})").find(byte) != std::string_view::npos && depth > 0) --depth;
    if (byte != ' ') starts_value = std::string_view("[{(,:=").find(byte) != std::string_view::npos;
  }
  const std::string_view text = TextCursor(start.substr(0, start.size() - cursor.rest().size())).rest();
  return equals_ignoring_case(text, "null") ? Value(TypeId::Varchar) : Value::string(std::string(text));
}

/// The parts between two brackets; with a `separator`, keys and values in turn.
std::optional<std::vector<Value>> split(std::string_view text, std::string_view brackets,
                                        std::string_view separator = {}) {
  TextCursor cursor(text);
  if (!cursor.accept(brackets.substr(0, 1))) return std::nullopt;
  const std::string stops = {',', brackets[1]};
  std::vector<Value> parts;
  for (cursor.skip_spaces(); !cursor.accept(brackets.substr(1)); cursor.skip_spaces()) {
    if (!separator.empty()) {
      const auto key = read_part(cursor, separator);
      if (!key || key->is_null() || !cursor.accept(separator)) return std::nullopt;
      parts.push_back(*key);
    }
    const auto part = read_part(cursor, stops);
    if (!part || (!cursor.accept(",") && cursor.peek() != brackets[1])) return std::nullopt;
    parts.push_back(*part);
  }
  return cursor.at_end() ? std::optional(std::move(parts)) : std::nullopt;
}

std::optional<std::vector<Value>> parse_fields(std::string_view text, const LogicalType& type) {
  if (auto tuple = split(text, "()")) return tuple->size() == type.children().size() ? tuple : std::nullopt;
  const auto parts = split(text, "{}", ":");
  if (!parts) return std::nullopt;
  std::vector<Value> fields(type.children().size(), Value(TypeId::Varchar));
  for (size_t i = 0; i < parts->size(); i += 2) {
    const auto field = find_child(type, (*parts)[i].as_string());
    if (!field) return std::nullopt;
    fields[*field] = (*parts)[i + 1];
  }
  return fields;
}

std::optional<std::vector<Value>> parse_pairs(std::string_view text, const LogicalType& type) {
  const auto parts = split(text, "{}", "=");
  if (!parts) return std::nullopt;
  std::vector<Value> pairs;
  for (size_t i = 0; i < parts->size(); i += 2)
    pairs.push_back(Value::nested(type.children()[0].type, {(*parts)[i], (*parts)[i + 1]}));
  return pairs;
}

}  // namespace

std::optional<Value> parse_nested(std::string_view text, const LogicalType& type) {
  auto parts = type.id() == TypeId::List  ? split(text, "[]")
               : type.id() == TypeId::Map ? parse_pairs(text, type)
                                          : parse_fields(text, type);
  return parts ? std::optional(Value::nested(type, *std::move(parts))) : std::nullopt;
}

}  // namespace thresher
