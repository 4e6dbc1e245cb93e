#pragma once

#include <simdjson.h>

#include <optional>

#include "functions/text/text_kernel.h"

namespace thresher {

/// A value in a parsed document.
using Json = simdjson::dom::element;

/// Parses documents. Each is good until the next. They nest at most 1,024 deep, which bounds every recursion.
class JsonReader {
 public:
  std::optional<Json> try_read(Text text);
  /// Raises InvalidInput for text that is not JSON.
  Json read(Text text);

 private:
  simdjson::error_code parse(Text text, Json& document);

  simdjson::dom::parser parser_;
};

// Of an array, and of an object.
inline simdjson::dom::array items_in(Json array) { return array.get_array().value_unsafe(); }
inline simdjson::dom::object members_in(Json object) { return object.get_object().value_unsafe(); }
/// Nothing if the value is not an object with that key.
std::optional<Json> find_member(Json value, Text key);

/// Without white space, or with `depth` on indented lines.
void append_json(Json value, TextBuffer& out, std::optional<int> depth = std::nullopt);
/// The same, but a string without its quotes and escapes.
void append_unquoted(Json value, TextBuffer& out);
/// As `json_type` says it.
Text type_name_of(Json value);

}  // namespace thresher
