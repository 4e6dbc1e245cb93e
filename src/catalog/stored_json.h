#pragma once

#include <charconv>
#include <string>
#include <vector>

#include <functional>
#include "functions/json/document.h"

namespace thresher {

// The JSON of stored definitions, which is read strictly: what this version does not know is an error.

[[noreturn]] void fail_stored_definition(std::string_view problem);

/// Parses the text and hands it to `read`. Whatever is wrong with it becomes an IO error.
void read_stored_document(std::string_view text, const std::function<void(Json)>& read);

std::string stored_string(std::string_view text);
std::string_view read_stored_string(Json value);

/// An array of the JSON text that `write` gives for each item.
template <typename Items, typename Write>
std::string stored_array(const Items& items, const Write& write) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + write(item);
  return "[" + text + "]";
}

template <typename Integer>
Integer read_stored_integer(Json value) {
  Integer number = 0;
  const Text text = value.kind() == JsonKind::Number ? value.text() : "?";
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    fail_stored_definition("a value is not an integer in its range");
  return number;
}

/// Builds the text of an object.
class StoredObjectWriter {
 public:
  StoredObjectWriter& json(std::string_view key, std::string_view value);
  StoredObjectWriter& string(std::string_view key, std::string_view value);
  /// Leaves out a flag that is false.
  StoredObjectWriter& flag(std::string_view key, bool value);
  StoredObjectWriter& integer(std::string_view key, auto value) { return json(key, std::to_string(value)); }
  std::string finish() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

/// Takes an object apart. A member of the wrong kind raises, and so does a missing one unless it is optional.
class StoredObjectReader {
 public:
  explicit StoredObjectReader(Json object);

  std::optional<Json> find(std::string_view key);
  Json get(std::string_view key);
  std::string string(std::string_view key) { return std::string(read_stored_string(get(key))); }
  std::optional<std::string> optional_string(std::string_view key);
  /// False if it is missing.
  bool flag(std::string_view key);
  template <typename Integer>
  Integer integer(std::string_view key) {
    return read_stored_integer<Integer>(get(key));
  }
  /// The items of an array; none if it is missing.
  std::vector<Json> items(std::string_view key);
  /// Raises if a member has not been asked for.
  void finish() const;

 private:
  std::vector<JsonEntry> unread_;
};

}  // namespace thresher
