// What paths lead to in documents.

#include <fmt/format.h>

#include "base/error.h"
#include "functions/cast/child_cast.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/json/path.h"
#include "functions/json/writing.h"
#include "functions/nested/list_rows.h"
#include "functions/shortcuts.h"

namespace thresher {

namespace {

/// What a function tells of the value at a path. It is written as text, which is JSON unless the type is
/// VARCHAR.
struct Question {
  LogicalType type;
  void (*write)(Json value, TextBuffer& out);
  /// If so, the answer is NULL.
  bool (*passes_over)(Json value) = nullptr;
  /// The answer where the path leads nowhere, if not NULL.
  const char* if_missing = nullptr;
  /// If set, a shortcut that gives the answers for one path in their own type, without the text.
  void (*answer_directly)(const JsonPath& path, const Vector& texts, size_t count, Vector& result) = nullptr;

  LogicalType text_type() const { return type.id() == TypeId::Varchar ? TypeId::Varchar : TypeId::Json; }

  bool is_null(std::optional<Json> value) const {
    return value ? passes_over != nullptr && passes_over(*value) : if_missing == nullptr;
  }
  void answer(std::optional<Json> value, TextBuffer& out) const {
    value ? write(*value, out) : void(out += if_missing);
  }
};

struct Extraction {
  Question question;
  /// None if the second argument holds indices.
  std::vector<JsonPath> paths;
  bool gives_lists;

  LogicalType shaped(const LogicalType& type) const { return gives_lists ? LogicalType::list(type) : type; }

  void operator()(std::span<const Vector> arguments, size_t count, Vector& result) const {
    JsonReader reader;
    if (!gives_lists) {
      return write_texts(count, result, [&](size_t row, TextBuffer& out) {
        const Json document = reader.read(arguments[0], row, count);
        const auto value = paths.empty() ? JsonPath(arguments[1].at<int64_t>(row)).find_one(document)
                                         : paths[0].find_one(document);
        question.is_null(value) ? result.set_null(row) : question.answer(value, out);
      });
    }
    TextColumn answers(question.text_type());
    ListWriter lists(result, count);
    const auto add = [&](size_t row, std::optional<Json> value) {
      question.is_null(value) ? answers.add_null()
                              : answers.add([&](TextBuffer& out) { question.answer(value, out); });
      lists.extend(row, 1);
    };
    std::vector<Json> found;
    for (size_t row = 0; row < count; ++row) {
      const Json document = reader.read(arguments[0], row, count);
      for (const JsonPath& path : paths) {
        if (!path.has_wildcard()) {
          add(row, path.find_one(document));
          continue;
        }
        path.find(document, found);
        for (const Json value : found) add(row, value);
      }
    }
    lists.set_items(answers.finish());
  }

  ScalarKernel kernel() const {
    if (question.type == question.text_type()) return *this;
    if (question.answer_directly != nullptr && !gives_lists && !paths.empty() && takes_shortcuts()) {
      return [answer = question.answer_directly, path = paths[0]](std::span<const Vector> arguments,
                                                                  size_t count, Vector& result) {
        answer(path, arguments[0], count, result);
      };
    }
    const LogicalType texts = shaped(question.text_type());
    return chain_casts({*this}, texts, {texts, shaped(question.type), {}}).kernel;
  }
};

JsonPath single_path(Text text, Text where) {
  JsonPath path(text);
  if (path.has_wildcard())
    fail(ErrorKind::InvalidInput, "The JSON path '{}' cannot have a wildcard, since it is {}", text, where);
  return path;
}

bool bind_question(ScalarFunction& call, const Question& question) {
  using enum TypeId;
  if (call.arguments.empty() || call.arguments.size() > 2) return false;
  if (call.arguments[0].type.id() == Enum || !converts_implicitly(call.arguments[0], Varchar)) return false;
  call.can_fail = true;
  Extraction extraction{question, {}, false};
  if (match_parameters(call, {Varchar})) {
    extraction.paths.emplace_back("$");
  } else if (call.arguments[1].type.id() == List) {
    call.parameter_types = {Varchar, LogicalType::list(Varchar)};
    const Value paths = constant_argument(call, 1, "list of paths");
    for (const Value& path : paths.children()) {
      if (path.is_null()) fail(ErrorKind::Binder, "A JSON path cannot be NULL");
      extraction.paths.push_back(single_path(path.as_string(), "one of a list"));
    }
    extraction.gives_lists = true;
  } else if (match_parameters(call, {Varchar, Varchar})) {
    if (const auto& path = call.arguments[1].constant; !path || path->is_null()) {
      call.result_type = question.type;
      compile_argument(call, 1, [question](Text text) {
        return Extraction{question, {single_path(text, "not a constant")}, false}.kernel();
      });
      return true;
    }
    extraction.gives_lists =
        extraction.paths.emplace_back(constant_argument(call, 1, "path").as_string()).has_wildcard();
  } else if (!match_parameters(call, {Varchar, BigInt})) {
    return false;
  }
  call.result_type = extraction.shaped(question.type);
  call.kernel = extraction.kernel();
  return true;
}

Overload asking(const Question& question, size_t least_arguments) {
  return [=](ScalarFunction& call) {
    return call.arguments.size() >= least_arguments && bind_question(call, question);
  };
}

void write_json(Json value, TextBuffer& out) { append_json(value, out); }

void write_length(Json value, TextBuffer& out) {
  out += fmt::format_int(value.is_array() ? value.size() : 0).c_str();
}

void write_keys(Json value, TextBuffer& out) {
  out += '[';
  if (value.is_object()) {
    for (const JsonEntry member : JsonEntries(value))
      append_json_string(member.key, out.size() > 1 ? out += ',' : out);
  }
  out += ']';
}

void list_keys(const JsonPath& path, const Vector& texts, size_t count, Vector& result) {
  JsonReader reader;
  Vector keys(TypeId::Varchar);
  Array<StringView> views;
  Vector strings(TypeId::Varchar);
  ListWriter lists(result, count);
  for (size_t row = 0; row < count; ++row) {
    const auto value = path.find_one(reader.read(texts, row, count));
    if (!value) result.set_null(row);
    if (!value || !value->is_object()) continue;
    for (const JsonEntry member : JsonEntries(*value)) {
      // The reader's copy of the document is padded.
      const auto size = static_cast<uint32_t>(member.key.size());
      views.push_back(size <= StringView::kInlineSize ? StringView::from_padded(member.key.data(), size)
                                                      : strings.heap().add(member.key));
    }
    lists.extend(row, value->size());
  }
  keys.borrow(TypeId::Varchar, views.data(), views.size(), views.buffer());
  keys.keep_strings_of(strings);
  lists.set_items(keys);
}

}  // namespace

void add_json_extraction_functions(FunctionTable& table) {
  using enum TypeId;
  table.add({"array_extract"}, [](ScalarFunction& call) {
    return call.arguments.size() == 2 && call.arguments[0].type.id() == TypeId::Json &&
           bind_as("json_extract", call);
  });
  table.add({"json_extract", "json_extract_path", "->"}, asking({TypeId::Json, write_json}, 2))
      .doc("json, path",
           "The value at a path: a key, an index from 0, `$.a[0]` or `/a/0`. A list of paths, or one with "
           "`*` or `..`, gives a list.",
           R"(json_extract('{"a": ["x", "y"]}', '$.a[1]'))", R"("y")");
  table
      .add({"json_extract_string", "json_extract_path_text", "->>"},
           asking({Varchar, append_unquoted, [](auto value) { return value.is_null(); }}, 2))
      .doc("json, path", "The same as text.", R"(json_extract_string('{"a": "x"}', 'a'))", "x");
  table
      .add({"json_value"},
           asking({Varchar, write_json,
                   [](auto value) { return value.is_null() || value.is_array() || value.is_object(); }},
                  2))
      .doc("json, path", "The JSON of the value, or NULL for an array or an object.",
           R"(json_value('{"a": 1}', 'a'))", "1");
  table
      .add({"json_exists"},
           asking({Boolean, [](auto /*value*/, TextBuffer& out) { out += "true"; }, nullptr, "false"}, 2))
      .doc("json, path", "Whether the path leads to a value.", R"(json_exists('{"a": null}', 'a'))", "true");
  table
      .add({"json_type"},
           asking({Varchar, [](auto value, TextBuffer& out) { out += type_name_of(value); }}, 1))
      .doc("json [, path]", "The kind of the value.", "json_type('[1]')", "ARRAY");
  table.add({"json_array_length"}, asking({UBigInt, write_length}, 1))
      .doc("json [, path]", "The number of items of an array, or else 0.", "json_array_length('[4, 5]')",
           "2");
  table.add({"json_keys"}, asking({LogicalType::list(Varchar), write_keys, nullptr, nullptr, list_keys}, 1))
      .doc("json [, path]", "The keys of an object.", R"(json_keys('{"a": 1, "b": 2}'))", "[a, b]");
  table
      .add({"json"},
           [](ScalarFunction& call) {
             return call.arguments.size() == 1 && bind_question(call, {TypeId::Json, write_json});
           })
      .doc("text", "The document without white space.", "json('[1, 2]')", "[1,2]");
}

}  // namespace thresher
