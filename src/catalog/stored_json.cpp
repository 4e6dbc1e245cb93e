#include "catalog/stored_json.h"

#include "base/error.h"
#include "functions/json/writing.h"
#include "kernels/utf8.h"

namespace thresher {

void fail_stored_definition(std::string_view problem) {
  fail(ErrorKind::IO, "A stored definition is damaged, or needs a newer version of Thresher: {}", problem);
}

void read_stored_document(std::string_view text, const std::function<void(Json)>& read) {
  try {
    if (!is_valid_utf8(text)) fail_stored_definition("it is not UTF-8");
    JsonReader reader;
    read(reader.read(text));
  } catch (const Error& error) {
    using enum ErrorKind;
    if (error.kind() == IO || error.kind() == OutOfMemory || error.kind() == Interrupted) throw;
    fail_stored_definition(error.what());
  }
}

std::string stored_string(std::string_view text) {
  TextBuffer json;
  append_json_string(text, json);
  return std::string(json.text());
}

std::string_view read_stored_string(Json value) {
  if (value.kind() != JsonKind::String) fail_stored_definition("a value is not a string");
  return value.text();
}

StoredObjectWriter& StoredObjectWriter::json(std::string_view key, std::string_view value) {
  members_ += fmt::format("{}\"{}\":{}", members_.empty() ? "" : ",", key, value);
  return *this;
}

StoredObjectWriter& StoredObjectWriter::string(std::string_view key, std::string_view value) {
  return json(key, stored_string(value));
}

StoredObjectWriter& StoredObjectWriter::flag(std::string_view key, bool value) {
  return value ? json(key, "true") : *this;
}

StoredObjectReader::StoredObjectReader(Json object) {
  if (!object.is_object()) fail_stored_definition("a value is not an object");
  for (const JsonEntry& member : JsonEntries(object)) unread_.push_back(member);
}

std::optional<Json> StoredObjectReader::find(std::string_view key) {
  const auto found = std::ranges::find(unread_, key, &JsonEntry::key);
  if (found == unread_.end()) return std::nullopt;
  const Json value = found->value;
  unread_.erase(found);
  return value;
}

Json StoredObjectReader::get(std::string_view key) {
  if (const std::optional<Json> value = find(key)) return *value;
  fail_stored_definition(fmt::format("\"{}\" is missing", key));
}

std::optional<std::string> StoredObjectReader::optional_string(std::string_view key) {
  const std::optional<Json> value = find(key);
  return value ? std::optional<std::string>(read_stored_string(*value)) : std::nullopt;
}

bool StoredObjectReader::flag(std::string_view key) {
  const std::optional<Json> value = find(key);
  if (!value) return false;
  if (type_name_of(*value) != "BOOLEAN") fail_stored_definition(fmt::format("\"{}\" is not a boolean", key));
  return value->text() == "true";
}

std::vector<Json> StoredObjectReader::items(std::string_view key) {
  const std::optional<Json> array = find(key);
  if (!array) return {};
  if (!array->is_array()) fail_stored_definition(fmt::format("\"{}\" is not an array", key));
  std::vector<Json> items;
  for (const JsonEntry& item : JsonEntries(*array)) items.push_back(item.value);
  return items;
}

void StoredObjectReader::finish() const {
  if (!unread_.empty()) fail_stored_definition(fmt::format("\"{}\" is unknown", unread_[0].key));
}

}  // namespace thresher
