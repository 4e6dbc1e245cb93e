#include "functions/json/document.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"
#include "functions/json/writing.h"
#include "kernels/utf8.h"
#include "types/text_cursor.h"

namespace thresher {

namespace {

/// Starts a string that stands for a number which the parser refuses. Unicode keeps U+FDD0 for such uses.
constexpr Text kNumberMark = "\xEF\xB7\x90";

/// NaN, an infinity, or a number that neither 64 bits nor a double holds.
bool is_outsized_number(Text token) {
  const Text magnitude = token.substr(token.starts_with('-') ? 1 : 0);
  for (const Text word : {"nan", "inf", "infinity"}) {
    if (equals_ignoring_case(magnitude, word)) return true;
  }
  const auto overflows = [token](auto number) {
    const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
    return error == std::errc::result_out_of_range && end == token.data() + token.size();
  };
  if (magnitude.starts_with('0') || magnitude.starts_with('.')) return false;
  return overflows(0.0) || (token.starts_with('-') ? overflows(int64_t{0}) : overflows(uint64_t{0}));
}

std::optional<Text> outsized_number_of(Json value) {
  Text text;
  if (value.get_string().get(text) != simdjson::SUCCESS || !text.starts_with(kNumberMark))
    return std::nullopt;
  text.remove_prefix(kNumberMark.size());
  return is_outsized_number(text) ? std::optional(text) : std::nullopt;
}

/// Rewrites what DuckDB accepts beyond RFC 8259: drops trailing commas, and marks outsized numbers.
void append_strict(Text text, TextBuffer& out) {
  constexpr Text kSpaces = " \t\r\n";
  constexpr Text kDelimiters = " \t\r\n\",:[]{}";
  char previous = '[';
  for (size_t at = 0, end = 0; at < text.size(); at = end) {
    end = std::min(text.find_first_of(kDelimiters, at), text.size());
    if (end == at) ++end;
    if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
      ++end;
    }
    const Text token = text.substr(at, end - at);
    const auto is_followed_by = [&](Text bytes) {
      const size_t next = text.find_first_not_of(kSpaces, end);
      return next != Text::npos && bytes.find(text[next]) != Text::npos;
    };
    if (is_outsized_number(token) && !is_followed_by(":")) {
      (((out += '"') += kNumberMark) += token) += '"';
    } else if (token != "," || Text("[{,").find(previous) != Text::npos || !is_followed_by("]}")) {
      out += token;
    }
    if (kSpaces.find(token[0]) == Text::npos) previous = token[0];
  }
}

void append_container(Json value, TextBuffer& out, std::optional<int> depth) {
  const std::optional<int> inner = depth ? std::optional(*depth + 1) : std::nullopt;
  const auto break_line = [&](std::optional<int> indent) {
    if (indent) (out += '\n').repeat("    ", *indent);
  };
  bool has_started = false;
  const auto start_part = [&] {
    if (std::exchange(has_started, true)) out += ',';
    break_line(inner);
  };
  out += value.is_array() ? '[' : '{';
  if (value.is_array()) {
    for (const Json item : items_in(value)) {
      start_part();
      append_json(item, out, inner);
    }
  } else {
    for (const auto member : members_in(value)) {
      start_part();
      append_json_string(member.key, out);
      append_json(member.value, out += depth ? ": " : ":", inner);
    }
  }
  if (has_started) break_line(depth);
  out += value.is_array() ? ']' : '}';
}

}  // namespace

simdjson::error_code JsonReader::parse(Text text, Json& document) {
  simdjson::error_code error = parser_.parse(text.data(), text.size()).get(document);
  if (error != simdjson::SUCCESS && error != simdjson::EMPTY) {
    TextBuffer strict;
    append_strict(text, strict);
    error = parser_.parse(strict.text().data(), strict.size()).get(document);
  }
  if (error == simdjson::MEMALLOC)
    fail(ErrorKind::OutOfMemory, "There is no memory to parse {} bytes of JSON", text.size());
  return error;
}

std::optional<Json> JsonReader::try_read(Text text) {
  Json document;
  return parse(text, document) == simdjson::SUCCESS ? std::optional(document) : std::nullopt;
}

Json JsonReader::read(Text text) {
  constexpr size_t kCharactersShown = 200;
  Json document;
  if (const simdjson::error_code error = parse(text, document); error != simdjson::SUCCESS)
    fail(ErrorKind::InvalidInput, "Malformed JSON '{}': {}",
         text.substr(0, character_bytes(text, kCharactersShown)), simdjson::error_message(error));
  return document;
}

std::optional<Json> find_member(Json value, Text key) {
  Json member;
  return value.at_key(key).get(member) == simdjson::SUCCESS ? std::optional(member) : std::nullopt;
}

void append_json(Json value, TextBuffer& out, std::optional<int> depth) {
  using enum simdjson::dom::element_type;
  if (const auto number = outsized_number_of(value)) {
    out += *number;
    return;
  }
  switch (value.type()) {
    case ARRAY:
    case OBJECT: append_container(value, out, depth); break;
    case STRING: append_json_string(value.get_string().value_unsafe(), out); break;
    case INT64: out += fmt::format_int(value.get_int64().value_unsafe()).c_str(); break;
    case UINT64: out += fmt::format_int(value.get_uint64().value_unsafe()).c_str(); break;
    case DOUBLE: append_json_number(value.get_double().value_unsafe(), out); break;
    case BOOL: out += value.get_bool().value_unsafe() ? "true" : "false"; break;
    default: out += "null";
  }
}

void append_unquoted(Json value, TextBuffer& out) {
  if (!value.is_string() || outsized_number_of(value)) return append_json(value, out);
  out += value.get_string().value_unsafe();
}

Text type_name_of(Json value) {
  if (value.is_array()) return "ARRAY";
  if (value.is_object()) return "OBJECT";
  if (value.is_string()) return outsized_number_of(value) ? "DOUBLE" : "VARCHAR";
  if (value.is_uint64()) return "UBIGINT";
  if (value.is_int64()) return "BIGINT";
  if (value.is_number()) return "DOUBLE";
  return value.is_bool() ? "BOOLEAN" : "NULL";
}

}  // namespace thresher
