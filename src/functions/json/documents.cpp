// Functions of whole documents.

#include <map>
#include <unordered_set>

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/json/document.h"
#include "functions/json/rewriting.h"
#include "functions/json/structure.h"
#include "functions/json/writing.h"

namespace thresher {

namespace {

void validity_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  JsonReader reader;
  auto* out = result.reset<uint8_t>(result.type(), count);
  for (size_t row = 0; row < count; ++row)
    out[row] = reader.try_read(arguments[0].at<StringView>(row).text()) ? 1 : 0;
}

template <typename Predicate>
bool any_entry(Json parent, Predicate holds) {
  for (const JsonEntry entry : JsonEntries(parent)) {
    if (holds(entry)) return true;
  }
  return false;
}

bool equal_scalars(Json left, Json right) {
  if (left.text() == right.text()) return true;
  if (left.kind() != JsonKind::Number) return false;
  TextBuffer both;
  append_json(left, both);
  const size_t middle = both.size();
  append_json(right, both);
  return both.text().substr(0, middle) == both.text().substr(middle);
}

/// Whether `whole` has everything that `part` has, in the same places.
bool includes(Json whole, Json part) {
  if (whole.kind() != part.kind()) return false;
  if (!part.is_array() && !part.is_object()) return equal_scalars(whole, part);
  return !any_entry(part, [&](JsonEntry wanted) {
    return !any_entry(whole, [&](JsonEntry entry) {
      return entry.key == wanted.key && includes(entry.value, wanted.value);
    });
  });
}

bool contains(Json whole, Json part) {
  return includes(whole, part) ||
         any_entry(whole, [&](JsonEntry entry) { return contains(entry.value, part); });
}

void containment_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  JsonReader wholes;
  JsonReader parts;
  auto* out = result.reset<uint8_t>(result.type(), count);
  for (size_t row = 0; row < count; ++row)
    out[row] = contains(wholes.read(arguments[0].at<StringView>(row).text()),
                        parts.read(arguments[1].at<StringView>(row).text()))
                   ? 1
                   : 0;
}

/// The name of a type that holds values of both.
Text common_type_name(Text left, Text right) {
  const auto is_number = [](Text name) { return name == "DOUBLE" || name.ends_with("INT"); };
  if (left == right || right == "NULL") return left;
  if (left == "NULL") return right;
  if (!is_number(left) || !is_number(right)) return "JSON";
  return left == "DOUBLE" || right == "DOUBLE" ? "DOUBLE" : "HUGEINT";
}

/// The structure that all the values share.
void append_structure(const std::vector<Json>& values, TextBuffer& out) {
  Text type = "NULL";
  std::vector<Json> items;
  std::vector<Text> keys;
  std::map<Text, std::vector<Json>> members;
  for (const Json value : values) {
    type = common_type_name(type, type_name_of(value));
    if (value.is_array()) {
      for (const JsonEntry item : JsonEntries(value)) items.push_back(item.value);
    } else if (value.is_object()) {
      for (const JsonEntry member : JsonEntries(value)) {
        if (!members.contains(member.key)) keys.push_back(member.key);
        members[member.key].push_back(member.value);
      }
    }
  }
  if (type == "ARRAY") {
    append_structure(items, out += '[');
    out += ']';
  } else if (type == "OBJECT" && !keys.empty()) {
    for (size_t i = 0; i < keys.size(); ++i) {
      append_json_string(keys[i], out += i == 0 ? '{' : ',');
      append_structure(members[keys[i]], out += ':');
    }
    out += '}';
  } else {
    append_json_string(type == "OBJECT" ? "JSON" : type, out);
  }
}

LogicalType described_type(Json structure, const std::function<LogicalType(Text)>& type_named) {
  if (structure.kind() == JsonKind::String) return type_named(structure.text());
  if (structure.is_array() && structure.size() == 1)
    return LogicalType::list(described_type(structure.first_child(), type_named));
  if (!structure.is_object() || structure.size() == 0)
    fail(ErrorKind::Binder,
         "A JSON structure is a type's name, an array of one structure, or an object of structures");
  std::vector<Field> fields;
  std::unordered_set<Text> keys;
  for (const JsonEntry member : JsonEntries(structure)) {
    if (!keys.insert(member.key).second)
      fail(ErrorKind::Binder, "A JSON structure has the key \"{}\" twice", member.key);
    fields.push_back({std::string(member.key), described_type(member.value, type_named)});
  }
  return LogicalType::structure(std::move(fields));
}

}  // namespace

LogicalType type_of_json_structure(Text structure, const std::function<LogicalType(Text)>& type_named) {
  JsonReader reader;
  return described_type(reader.read(structure), type_named);
}

void add_json_document_functions(FunctionTable& table) {
  constexpr TypeId kText = TypeId::Varchar;
  table.add({"json_valid"}, {kText}, TypeId::Boolean, validity_kernel)
      .doc("text", "Whether the text is JSON.", "json_valid('[1')", "false");
  table
      .add({"json_pretty"}, {kText}, kText,
           rewriting_kernel([](Json document, TextBuffer& out) { append_json(document, out, 0); }),
           Failure::Possible)
      .doc("json", "The document on indented lines.",
           "split_part(json_pretty('[1, 2]'), chr(10), 2) = '    1,'", "true");
  table.add({"json_contains"}, {kText, kText}, TypeId::Boolean, containment_kernel, Failure::Possible)
      .doc("json, part", "Whether some value in the document has all that the part has.",
           R"(json_contains('{"a": [1, 2, 3]}', '[3, 1]'))", "true");
  table
      .add({"json_structure"}, {kText}, TypeId::Json,
           rewriting_kernel([](Json document, TextBuffer& out) { append_structure({document}, out); }),
           Failure::Possible)
      .doc("json", "The types in the document, as `from_json` takes them.",
           R"(json_structure('{"a": [1, 2.5]}'))", R"({"a":["DOUBLE"]})");
}

}  // namespace thresher
