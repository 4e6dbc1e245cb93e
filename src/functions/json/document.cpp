#include "functions/json/document.h"

#include <array>
#include <charconv>

#include "base/error.h"
#include "functions/json/writing.h"
#include "functions/shortcuts.h"
#include "kernels/utf8.h"

namespace thresher {

namespace {

/// Returns nothing unless all of the token is a number that `T` holds.
template <typename T>
std::optional<T> json_number_as(Text token) {
  T number{};
  const auto [end, error] = std::from_chars(token.data(), token.data() + token.size(), number);
  return error == std::errc{} && end == token.data() + token.size() ? std::optional(number) : std::nullopt;
}

bool is_fraction(Text token) {
  return std::ranges::any_of(token, [](char byte) { return byte == '.' || byte == 'e' || byte == 'E'; });
}

/// A fraction is written in its shortest form. Integers of any size, and what no double holds, are kept.
void append_number_token(Text token, TextBuffer& out) {
  if (const auto number = is_fraction(token) ? json_number_as<double>(token) : std::nullopt)
    return append_json_number(*number, out);
  out += token == "-0" ? "0" : token;
}

void append_parsed_value(Json value, TextBuffer& out, std::optional<int> depth);

void append_container(Json value, TextBuffer& out, std::optional<int> depth) {
  const std::optional<int> inner = depth ? std::optional(*depth + 1) : std::nullopt;
  const auto break_line = [&](std::optional<int> indent) {
    if (indent) (out += '\n').repeat("    ", *indent);
  };
  bool has_started = false;
  out += value.is_array() ? '[' : '{';
  for (const JsonEntry entry : JsonEntries(value)) {
    if (std::exchange(has_started, true)) out += ',';
    break_line(inner);
    if (value.is_object()) {
      append_json_string(entry.key, out);
      out += depth ? ": " : ":";
    }
    append_parsed_value(entry.value, out, inner);
  }
  if (has_started) break_line(depth);
  out += value.is_array() ? ']' : '}';
}

void append_parsed_value(Json value, TextBuffer& out, std::optional<int> depth) {
  switch (value.kind()) {
    case JsonKind::Array:
    case JsonKind::Object: append_container(value, out, depth); break;
    case JsonKind::String: append_json_string(value.text(), out); break;
    case JsonKind::Number: append_number_token(value.text(), out); break;
    default: out += value.text();
  }
}

/// The same as `find_json_string_stop`. Keys repeat, so this loop is predicted, and nothing waits for its
/// end.
size_t plain_key_bytes(const char* key) {
  static constexpr auto kIsPlain = [] {
    std::array<bool, 256> is_plain{};
    for (size_t byte = ' '; byte < is_plain.size(); ++byte) is_plain[byte] = byte != '"' && byte != '\\';
    return is_plain;
  }();
  size_t size = 0;
  while (kIsPlain[static_cast<uint8_t>(key[size])]) ++size;
  return size;
}

}  // namespace

std::optional<Text> Json::compact_text() const {
  // White space, escapes and a last comma all make a text longer than its values and their punctuation.
  size_t size = 0;
  for (const JsonNode& node : std::span(node_, node_->span)) {
    const Text token(node.text, node.size);
    switch (node.kind) {
      case JsonKind::Array: size += 1 + std::max(node.size, 1U); break;
      case JsonKind::Object: size += 1 + std::max<size_t>(size_t{2} * node.size, 1); break;
      case JsonKind::String: size += 2 + token.size(); break;
      case JsonKind::Number:
        if (is_fraction(token) || token == "-0") return std::nullopt;
        [[fallthrough]];
      default: size += token.size();
    }
  }
  return size == node_->text_size ? std::optional(Text(node_->text, size)) : std::nullopt;
}

[[gnu::always_inline]] inline JsonToken JsonReader::parse_string(const char* first, size_t plain_bytes) {
  size_t size = plain_bytes;
  ++first;
  JsonToken token{first + size + 1};
  if (first[size] != '"') [[unlikely]] {
    token = unescape_json_string(first, unescaped_);
    // An escape is longer than its character, so the text fits where it was.
    std::ranges::copy(unescaped_, &text_[first - text_.data()]);
    size = unescaped_.size();
  }
  nodes_.push_back({first, static_cast<uint32_t>(size), 1, JsonKind::String});
  return token;
}

[[gnu::always_inline]] inline JsonToken JsonReader::parse_value(const char* first, size_t depth) {
  JsonKind kind = json_kind_of(*first);
  if (kind == JsonKind::String) return parse_string(first, find_json_string_stop(first + 1));
  if (kind == JsonKind::Array || kind == JsonKind::Object) return parse_entries(first, kind, depth);
  if (kind == JsonKind::Null && first[1] != 'u') kind = JsonKind::Number;
  // Most numbers are whole, and need no call.
  const char* end = first;
  while (*end >= '0' && *end <= '9') ++end;
  const bool is_plain = end != first && *first != '0' && *end != '.' && (*end | 0x20) != 'e';
  const JsonToken token = is_plain                   ? JsonToken{end}
                          : kind == JsonKind::Number ? scan_json_number(first)
                                                     : scan_json_word(first);
  nodes_.push_back({first, static_cast<uint32_t>(token.end - first), 1, kind});
  return token;
}

JsonToken JsonReader::parse_entries(const char* first, JsonKind kind, size_t depth) {
  if (depth >= kDeepestJson) return {first, "fewer levels of nesting"};
  const size_t place = nodes_.size();
  nodes_.resize(place + 1);
  const char closer = kind == JsonKind::Array ? ']' : '}';
  uint32_t count = 0;
  const char* next = skip_json_space(first + 1);
  for (; *next != closer; ++count) {
    if (kind == JsonKind::Object) {
      if (*next != '"') return {next, "a key in double quotes"};
      const JsonToken key = parse_string(next, plain_key_bytes(next + 1));
      if (key.expected != nullptr) return key;
      next = skip_json_space(key.end);
      if (*next != ':') return {next, "a colon"};
      next = skip_json_space(next + 1);
    }
    const JsonToken value = parse_value(next, depth + 1);
    if (value.expected != nullptr) return value;
    next = skip_json_space(value.end);
    if (*next == ',') {
      next = skip_json_space(next + 1);
    } else if (*next != closer) {
      return {next, kind == JsonKind::Array ? "a comma or ]" : "a comma or }"};
    }
  }
  nodes_[place] = {first, count, static_cast<uint32_t>(nodes_.size() - place), kind,
                   static_cast<uint32_t>(next + 1 - first)};
  return {next + 1};
}

void JsonReader::append(Text text) {
  text_.resize(text_.size() + text.size() + 1);
  copy_text(text, text_.end() - text.size() - 1);
  text_.end()[-1] = 0;
}

JsonToken JsonReader::parse(size_t size) {
  nodes_.clear();
  const JsonToken value = parse_value(skip_json_space(&text_[start_]), 0);
  if (value.expected != nullptr) return value;
  const char* const end = skip_json_space(value.end);
  return {end, end == &text_[start_ + size] ? nullptr : "the end of the text"};
}

std::optional<Json> JsonReader::try_read(Text text) {
  text_.resize(start_ = 0);
  append(text);
  return parse(text.size()).expected == nullptr ? std::optional(Json(nodes_.data())) : std::nullopt;
}

Json JsonReader::read(Text text) {
  text_.resize(start_ = 0);
  append(text);
  return read_copy(text);
}

Json JsonReader::read(const Vector& texts, size_t row, size_t count) {
  constexpr size_t kBytesAhead = 8 << 10;
  const ArgumentRows<Text> rows(texts);
  if (start_ == text_.size()) {
    text_.resize(start_ = 0);
    for (size_t next = row; next < count && text_.size() < kBytesAhead; ++next) append(rows[next]);
  }
  const Json document = read_copy(rows[row]);
  start_ += rows[row].size() + 1;
  return document;
}

Json JsonReader::read_copy(Text text) {
  constexpr size_t kCharactersShown = 200;
  if (const JsonToken token = parse(text.size()); token.expected != nullptr)
    fail(ErrorKind::InvalidInput, "Malformed JSON '{}': it needs {} at byte {}",
         text.substr(0, character_bytes(text, kCharactersShown)), token.expected, token.end - &text_[start_]);
  return Json(nodes_.data());
}

std::optional<Json> find_member(Json value, Text key) {
  if (!value.is_object()) return std::nullopt;
  for (const JsonEntry member : JsonEntries(value)) {
    // The first bytes mostly differ, which spares a call.
    if (member.key.size() == key.size() && (key.empty() || member.key[0] == key[0]) && member.key == key)
      return member.value;
  }
  return std::nullopt;
}

std::optional<double> number_of(Json value) {
  if (value.kind() != JsonKind::Number) return std::nullopt;
  const Text token = value.text();
  const bool fits = is_fraction(token) || json_number_as<int64_t>(token) || json_number_as<uint64_t>(token);
  return fits ? json_number_as<double>(token) : std::nullopt;
}

void append_json(Json value, TextBuffer& out, std::optional<int> depth) {
  const bool may_copy = (value.is_array() || value.is_object()) && !depth && takes_shortcuts();
  const std::optional<Text> text = may_copy ? value.compact_text() : std::nullopt;
  text ? void(out += *text) : append_parsed_value(value, out, depth);
}

void append_unquoted(Json value, TextBuffer& out) {
  value.kind() == JsonKind::String ? void(out += value.text()) : append_json(value, out);
}

Text type_name_of(Json value) {
  switch (value.kind()) {
    case JsonKind::Null: return "NULL";
    case JsonKind::Boolean: return "BOOLEAN";
    case JsonKind::String: return "VARCHAR";
    case JsonKind::Array: return "ARRAY";
    case JsonKind::Object: return "OBJECT";
    case JsonKind::Number: break;
  }
  if (json_number_as<uint64_t>(value.text())) return "UBIGINT";
  return json_number_as<int64_t>(value.text()) ? "BIGINT" : "DOUBLE";
}

}  // namespace thresher
