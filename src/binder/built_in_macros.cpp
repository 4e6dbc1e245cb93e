#include "binder/built_in_macros.h"

#include <map>

#include "syntax/parser.h"

namespace thresher {

namespace {

struct BuiltInMacro {
  /// As it follows the name in CREATE MACRO.
  std::string_view text;
  /// A table macro has only its name.
  FunctionDoc doc;
};

const std::vector<BuiltInMacro>& built_in_macros() {
  static const std::vector<BuiltInMacro> macros = {
      {"(span) AS now() - span::INTERVAL",
       {"Dates and times",
        {"ago"},
        "interval",
        "The time so long before `now()`.",
        "ago(INTERVAL 1 DAY) < now()",
        "true"}},
      {"(list, sep := ',') AS array_to_string(list, sep)",
       {"Lists",
        {"array_to_string_comma_default"},
        "list [, separator]",
        "As `array_to_string`, with a comma by default.",
        "array_to_string_comma_default([1, 2])",
        "1,2"}},
      {"(entries, k, v) AS contains(map_entries(entries), {'key': k, 'value': v})",
       {"Maps",
        {"map_contains_entry"},
        "map, key, value",
        "Whether the map has the key with that value.",
        "map_contains_entry(MAP {'a': 1}, 'a', 2)",
        "false"}},
      {"(low, high) AS list_slice(enum_range(coalesce(low, high)), coalesce(enum_code(coalesce(low, "
       "if(false, high, NULL)))::BIGINT + 1, 1),"
       " coalesce(enum_code(coalesce(high, if(false, low, NULL)))::BIGINT + 1, -1))",
       {"Enums",
        {"enum_range_boundary"},
        "first, last",
        "The labels from one value to another; NULL leaves an end open.",
        "enum_range_boundary('b'::ENUM('a', 'b', 'c'), NULL)",
        "[b, c]"}},
      {"(document) AS json_structure(json_group_array(document)) -> 0",
       {"Aggregates",
        {"json_group_structure"},
        "json",
        "The structure that all the documents share.",
        "json_group_structure(json_object('y', y))",
        R"({"y":"UBIGINT"})"}},
      {R"((n) AS "bits at"(list(DISTINCT n::BIGINT), min(n)::BIGINT, max(n)::BIGINT),)"
       R"( (n, low, high) AS "bits at"(list(DISTINCT n::BIGINT), low::BIGINT, high::BIGINT))",
       {"Aggregates",
        {"bitstring_agg"},
        "n [, min, max]",
        "A bit for each integer from the least to the greatest, which is set for those that occur.",
        "bitstring_agg(x, 0, 4)",
        "01100"}},
      {"(name, value) AS coalesce(url_encode(name), 'NULL') || '=' || coalesce(url_encode(value::VARCHAR), "
       "'__HIVE_DEFAULT_PARTITION__')",
       {"General",
        {"hive_partition_component"},
        "name, value",
        "The name of a partition's folder.",
        "hive_partition_component('city', 'New York')",
        "city=New%20York"}},
      {"(value) AS list(value)::VARIANT",
       {"Aggregates",
        {"variant_group_array"},
        "value",
        "The values as an array in a `VARIANT`.",
        "variant_array_length(variant_group_array(x)) = count(*)",
        "true"}},
      {"(value) AS lower(typeof(value))",
       {"General", {"pg_typeof"}, "value", "The name of its type in lower case.", "pg_typeof(1)", "integer"}},
      {"(value, cases) AS cases[value], (value, cases, otherwise) AS if(map_contains(cases, value), "
       "cases[value], otherwise)",
       {"General",
        {"switch"},
        "value, map [, otherwise]",
        "What the map has for the value.",
        "switch(3, MAP {1: 'one'}, 'many')",
        "many"}},
      {"(condition, message := NULL) AS if(condition, NULL, error(coalesce('Assertion: ' || message, "
       "'Assertion failed')))",
       {"General",
        {"assert_true"},
        "condition [, message]",
        "NULL, or an error unless the condition holds.",
        "assert_true(1 < 2) IS NULL",
        "true"}},
      {"() AS current_database()",
       {"General",
        {"current_catalog"},
        "",
        "The same as `current_database`.",
        "current_catalog()",
        "memory"}},
      {"() AS 'thresher'",
       {"General",
        {"current_user", "current_role", "session_user", "user"},
        "",
        "The one user that there is, `thresher`.",
        "current_user() = session_user()",
        "true"}},
      {R"((document, path := '$') AS TABLE SELECT unnest(entry) FROM (SELECT unnest("json children"(document, path)) AS entry))",
       {.names = {"json_each"}}},
      {R"((document, path := '$') AS TABLE SELECT unnest(entry) FROM (SELECT unnest("json descendants"(document, path)) AS entry))",
       {.names = {"json_tree"}}},
  };
  return macros;
}

}  // namespace

const syntax::Macro* find_built_in_macro(const std::string& name) {
  static const auto by_name = [] {
    std::map<std::string, syntax::Macro> parsed;
    for (const auto& [text, doc] : built_in_macros()) {
      for (const std::string& alias : doc.names) parsed.emplace(alias, syntax::parse_macro(text));
    }
    return parsed;
  }();
  const auto found = by_name.find(name);
  return found != by_name.end() ? &found->second : nullptr;
}

std::vector<FunctionDoc> built_in_macro_docs() {
  std::vector<FunctionDoc> docs;
  for (const BuiltInMacro& macro : built_in_macros()) {
    if (!macro.doc.section.empty()) docs.push_back(macro.doc);
  }
  return docs;
}

std::vector<std::string> built_in_table_macro_names() {
  std::vector<std::string> names;
  for (const BuiltInMacro& macro : built_in_macros()) {
    if (macro.doc.section.empty()) names.push_back(macro.doc.names[0]);
  }
  return names;
}

}  // namespace thresher
