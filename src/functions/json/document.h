#pragma once

#include <optional>
#include <span>

#include "functions/json/tokens.h"
#include "functions/text/text_kernel.h"

namespace thresher {

/// A parsed document is an array of these, in the order of its text. A member of an object is its key
/// followed by its value.
struct JsonNode {
  /// A string's characters, or the text of a number or a word.
  const char* text;
  /// The length of `text`, or the number of an array's items or an object's members.
  uint32_t size;
  /// The number of nodes in the value, with this one.
  uint32_t span;
  JsonKind kind;
  /// The length of the text of an array or an object.
  uint32_t text_size = 0;
};

/// A value in a parsed document.
class Json {
 public:
  explicit Json(const JsonNode* node) : node_(node) {}

  JsonKind kind() const { return node_->kind; }
  bool is_null() const { return kind() == JsonKind::Null; }
  bool is_array() const { return kind() == JsonKind::Array; }
  bool is_object() const { return kind() == JsonKind::Object; }
  /// A string without its quotes and escapes, or another scalar as it was written.
  Text text() const { return {node_->text, node_->size}; }
  /// The number of an array's items or an object's members.
  size_t size() const { return node_->size; }

  /// The text of an array or an object, if that is just what `append_json` would write.
  std::optional<Text> compact_text() const;

  /// The values in an array, or the keys and values in an object by turns, begin here and end at `next`.
  Json first_child() const { return Json(node_ + 1); }
  Json next() const { return Json(node_ + node_->span); }
  /// How many values and keys of the document come before it.
  size_t place_in(Json document) const { return node_ - document.node_; }
  bool operator==(const Json&) const = default;

 private:
  const JsonNode* node_;
};

/// A member of an object, or an item of an array.
struct JsonEntry {
  /// Empty for an item.
  Text key;
  Json value;
};

/// The entries of an array or an object, for a range-based loop. A scalar has none.
class JsonEntries {
 public:
  explicit JsonEntries(Json parent)
      : at_(parent.first_child()), end_(parent.next()), has_keys_(parent.is_object()) {}

  JsonEntries begin() const { return *this; }
  static std::default_sentinel_t end() { return {}; }
  bool operator==(std::default_sentinel_t /*end*/) const { return at_ == end_; }
  JsonEntry operator*() const { return has_keys_ ? JsonEntry{at_.text(), at_.next()} : JsonEntry{{}, at_}; }
  void operator++() { at_ = (**this).value.next(); }

 private:
  Json at_;
  Json end_;
  bool has_keys_;
};

/// Parses JSON documents, each of which is valid until the next is parsed. As in DuckDB, a comma may follow
/// the last entry of an array or an object.
class JsonReader {
 public:
  std::optional<Json> try_read(Text text);
  /// Raises InvalidInput for text that is not JSON.
  Json read(Text text);
  /// Reads one of `count` rows of a flat or constant vector. It must get no other texts, and each row once,
  /// in order. That lets it copy many at a time, well before they are parsed.
  Json read(const Vector& texts, size_t row, size_t count);

 private:
  /// Adds a copy of the text, and a 0, to `text_`.
  void append(Text text);
  // These parse the copy that starts at `start_`.
  JsonToken parse(size_t size);
  Json read_copy(Text text);
  JsonToken parse_value(const char* first, size_t depth);
  JsonToken parse_entries(const char* first, JsonKind kind, size_t depth);
  JsonToken parse_string(const char* first, size_t plain_bytes);

  /// Copies of documents, in which strings are unescaped.
  Array<char> text_;
  size_t start_ = 0;
  Array<JsonNode> nodes_;
  std::string unescaped_;
};

/// Returns nothing unless the value is an object that has the key.
std::optional<Json> find_member(Json value, Text key);

/// Returns nothing unless the value is an integer of up to 64 bits or a fraction that a double holds.
std::optional<double> number_of(Json value);

/// Appends compact JSON, or indented JSON if `depth` is set.
void append_json(Json value, TextBuffer& out, std::optional<int> depth = std::nullopt);
/// Works like `append_json`, but writes a string without its quotes and escapes.
void append_unquoted(Json value, TextBuffer& out);
/// Returns the name that `json_type` reports for the value.
Text type_name_of(Json value);

}  // namespace thresher
