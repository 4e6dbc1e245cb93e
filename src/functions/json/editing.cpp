// Functions that give a changed copy of a document.

#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/json/path.h"
#include "functions/json/rewriting.h"
#include "functions/json/writing.h"

namespace thresher {

namespace {

/// Writes the brackets, the commas and the keys of an array or an object.
class ContainerWriter {
 public:
  ContainerWriter(bool is_object, TextBuffer& out) : is_object_(is_object), out_(out) {
    out_ += is_object ? '{' : '[';
  }

  /// Returns the buffer to which the entry's value is to be appended. An array ignores the key.
  TextBuffer& start_entry(Text key) {
    if (!std::exchange(is_empty_, false)) out_ += ',';
    if (!is_object_) return out_;
    append_json_string(key, out_);
    return out_ += ':';
  }
  void close() { out_ += is_object_ ? '}' : ']'; }

 private:
  const bool is_object_;
  TextBuffer& out_;
  bool is_empty_ = true;
};

/// What `json_set` and its family do at the end of a path.
struct JsonEdit {
  using Steps = std::span<const JsonPath::Step>;

  bool adds = false;
  bool replaces = false;
  /// Absent for a removal.
  std::optional<Json> value;

  /// Whether the step leads to the place after the last of so many items.
  static bool leads_to_end(const JsonPath::Step& step, size_t size) {
    return step.key == "-" || step.index == INT64_MAX || step.index == static_cast<int64_t>(size);
  }

  /// The containers that lead to the value, where the document has none.
  void append_new(Steps steps, TextBuffer& out) const {
    if (steps.empty()) return append_json(value.value(), out);
    ContainerWriter container(steps[0].key.has_value(), out);
    append_new(steps.subspan(1), container.start_entry(steps[0].key.value_or("")));
    container.close();
  }

  void append(Json original, Steps steps, TextBuffer& out) const {
    if (steps.empty()) return append_json(replaces ? value.value() : original, out);
    if (!original.is_object() && !original.is_array()) return append_json(original, out);
    const JsonPath::Step& step = steps[0];
    const Steps rest = steps.subspan(1);
    const std::optional<Json> target = step.follow(original);
    ContainerWriter container(original.is_object(), out);
    for (const auto& [key, entry] : JsonEntries(original)) {
      if (entry != target) {
        append_json(entry, container.start_entry(key));
      } else if (value || !rest.empty()) {
        append(entry, rest, container.start_entry(key));
      }
    }
    const auto starts_container = [](const JsonPath::Step& each) {
      return each.key || leads_to_end(each, 0);
    };
    if (adds && !target &&
        (original.is_object() ? step.key.has_value() : leads_to_end(step, original.size())) &&
        std::ranges::all_of(rest, starts_container))
      append_new(rest, container.start_entry(step.key.value_or("")));
    container.close();
  }
};

Overload editing(JsonEdit edit, bool removes) {
  return [=](ScalarFunction& call) {
    if (!match_parameters(call, std::vector<LogicalType>(removes ? 2 : 3, TypeId::Varchar))) return false;
    call.result_type = TypeId::Json;
    call.can_fail = true;
    compile_argument(call, 1, [=](Text text) -> ScalarKernel {
      const JsonPath path(text);
      if (path.has_wildcard())
        fail(ErrorKind::InvalidInput, "The path '{}' must lead to one value that is to change", text);
      if (path.steps().size() > kDeepestJson)
        fail(ErrorKind::InvalidInput, "A JSON path has more than {} steps", kDeepestJson);
      return [=](std::span<const Vector> arguments, size_t count, Vector& result) {
        JsonReader documents;
        JsonReader values;
        JsonEdit row_edit = edit;
        write_texts(count, result, [&](size_t row, TextBuffer& out) {
          const Json document = documents.read(arguments[0].at<StringView>(row).text());
          if (!removes) row_edit.value = values.read(arguments[1].at<StringView>(row).text());
          removes&& path.steps().empty() ? result.set_null(row)
                                         : row_edit.append(document, path.steps(), out);
        });
      };
    });
    return true;
  };
}

void append_without_nulls(Json value, TextBuffer& out) {
  if (!value.is_object() && !value.is_array()) return append_json(value, out);
  ContainerWriter container(value.is_object(), out);
  for (const auto& [key, entry] : JsonEntries(value)) {
    if (value.is_array() || !entry.is_null()) append_without_nulls(entry, container.start_entry(key));
  }
  container.close();
}

void append_with_sorted_keys(Json value, TextBuffer& out) {
  if (!value.is_object() && !value.is_array()) return append_json(value, out);
  std::vector<std::pair<JsonEntry, size_t>> entries;
  for (const JsonEntry entry : JsonEntries(value)) entries.emplace_back(entry, entries.size());
  std::ranges::sort(entries, {}, [](const auto& each) { return std::pair(each.first.key, each.second); });
  ContainerWriter container(value.is_object(), out);
  for (const auto& [entry, place] : entries)
    append_with_sorted_keys(entry.value, container.start_entry(entry.key));
  container.close();
}

/// RFC 7386. The members that the patch names come last.
void append_patched(std::optional<Json> target, Json patch, TextBuffer& out) {
  if (!patch.is_object()) return append_json(patch, out);
  ContainerWriter container(true, out);
  if (target && target->is_object()) {
    for (const auto& [key, value] : JsonEntries(*target)) {
      if (!find_member(patch, key)) append_json(value, container.start_entry(key));
    }
  }
  for (const auto& [key, value] : JsonEntries(patch)) {
    if (!value.is_null())
      append_patched(target ? find_member(*target, key) : std::nullopt, value, container.start_entry(key));
  }
  container.close();
}

void append_merge_patch(Json target, Json patch, TextBuffer& out) {
  target.is_object() ? append_patched(target, patch, out) : append_json(patch, out);
}

/// As a merge patch, but a null leaves the member as it is. The members that the patch sets come last.
void append_deep_merge(Json target, Json patch, TextBuffer& out) {
  if (!target.is_object() || !patch.is_object()) return append_json(patch.is_null() ? target : patch, out);
  ContainerWriter container(true, out);
  for (const auto& [key, value] : JsonEntries(target)) {
    const std::optional<Json> replacement = find_member(patch, key);
    if (!replacement || replacement->is_null()) append_json(value, container.start_entry(key));
  }
  for (const auto& [key, value] : JsonEntries(patch)) {
    if (value.is_null()) continue;
    const std::optional<Json> old = find_member(target, key);
    old ? append_deep_merge(*old, value, container.start_entry(key))
        : append_json(value, container.start_entry(key));
  }
  container.close();
}

bool are_same_values(Json left, Json right) {
  if (left.kind() != right.kind()) return false;
  if (left.kind() == JsonKind::String) return left.text() == right.text();
  if (left.is_array()) {
    if (left.size() != right.size()) return false;
    for (Json ours = left.first_child(), theirs = right.first_child(); ours != left.next();
         ours = ours.next(), theirs = theirs.next()) {
      if (!are_same_values(ours, theirs)) return false;
    }
    return true;
  }
  TextBuffer both;
  append_with_sorted_keys(left, both);
  const size_t middle = both.size();
  append_with_sorted_keys(right, both);
  return both.text().substr(0, middle) == both.text().substr(middle);
}

void append_difference(Json before, Json after, TextBuffer& out) {
  if (!before.is_object() || !after.is_object()) return append_json(after, out);
  ContainerWriter container(true, out);
  for (const auto& [key, value] : JsonEntries(before)) {
    if (!find_member(after, key)) container.start_entry(key) += "null";
  }
  for (const auto& [key, value] : JsonEntries(after)) {
    const std::optional<Json> old = find_member(before, key);
    if (!old) {
      append_json(value, container.start_entry(key));
    } else if (!are_same_values(*old, value)) {
      append_difference(*old, value, container.start_entry(key));
    }
  }
  container.close();
}

/// Folds the documents from the left. A NULL makes the result so far NULL, and the next document takes its
/// place.
Overload combining(void (*combine)(Json, Json, TextBuffer&), size_t most_arguments) {
  return [=](ScalarFunction& call) {
    call.result_type = TypeId::Json;
    call.propagates_nulls = false;
    call.can_fail = true;
    call.kernel = [combine](std::span<const Vector> arguments, size_t count, Vector& result) {
      JsonReader earlier;
      JsonReader later;
      write_texts(count, result, [&](size_t row, TextBuffer& out) {
        for (const Vector& argument : arguments) {
          const std::optional<Json> so_far =
              out.size() > 0 ? std::optional(earlier.read(out.text())) : std::nullopt;
          out.clear();
          if (argument.is_null(row)) continue;
          const Json next = later.read(argument.at<StringView>(row).text());
          so_far ? combine(*so_far, next, out) : append_json(next, out);
        }
        if (out.size() == 0) result.set_null(row);
      });
    };
    const size_t count = call.arguments.size();
    return count >= 2 && count <= most_arguments &&
           match_parameters(call, std::vector<LogicalType>(count, TypeId::Varchar));
  };
}

}  // namespace

void add_json_editing_functions(FunctionTable& table) {
  constexpr TypeId kText = TypeId::Varchar;
  table.add({"json_set"}, editing({.adds = true, .replaces = true}, false))
      .doc("json, path, json", "The document with the value at the path, which is added if it is missing.",
           R"(json_set('{"a": 1}', '$.b.c', '2'))", R"({"a":1,"b":{"c":2}})");
  table.add({"json_insert"}, editing({.adds = true}, false))
      .doc("json, path, json", "The same, but only where nothing is; `$[#]` is the end of an array.",
           "json_insert('[1]', '$[#]', '2')", "[1,2]");
  table.add({"json_replace"}, editing({.replaces = true}, false))
      .doc("json, path, json", "The same, but only where something is.", "json_replace('[1]', '$[0]', '2')",
           "[2]");
  table.add({"json_remove"}, editing({}, true))
      .doc("json, path", "The document without the value at the path.", "json_remove('[1, 2]', '$[0]')",
           "[2]");
  table
      .add({"json_strip_nulls"}, {kText}, TypeId::Json, rewriting_kernel(append_without_nulls),
           Failure::Possible)
      .doc("json", "The document without members that are null.",
           R"(json_strip_nulls('{"a": null, "b": [null]}'))", R"({"b":[null]})");
  table.add({"json_normalize"}, {kText}, kText, rewriting_kernel(append_with_sorted_keys), Failure::Possible)
      .doc("json", "The document with its keys sorted.", R"(json_normalize('{"b": 1, "a": 2}'))",
           R"({"a":2,"b":1})");
  table.add({"json_merge_patch"}, combining(append_merge_patch, SIZE_MAX))
      .doc("json, patch, ...", "The document with the patch's members set, or removed if they are null.",
           R"(json_merge_patch('{"a": 1, "b": 2}', '{"a": null, "c": 3}'))", R"({"b":2,"c":3})");
  table.add({"json_deep_merge"}, combining(append_deep_merge, SIZE_MAX))
      .doc("json, patch, ...", "The same, but a null changes nothing.",
           R"(json_deep_merge('{"a": 1}', '{"a": null, "c": 3}'))", R"({"a":1,"c":3})");
  table.add({"json_merge_patch_diff"}, combining(append_difference, 2))
      .doc("before, after", "The patch that turns one document into the other.",
           R"(json_merge_patch_diff('{"a": 1, "b": 1}', '{"b": 2}'))", R"({"a":null,"b":2})");
}

}  // namespace thresher
