#include "binder/function_reference.h"

#include <set>
#include "binder/built_in_macros.h"
#include "binder/reflection.h"

namespace thresher {

namespace {

std::vector<FunctionDoc> rewritten_function_docs() {
  return {
      {"General",
       {"coalesce", "ifnull"},
       "value, ...",
       "The first value that is not NULL.",
       "coalesce(NULL, 2, 3)",
       "2"},
      {"General",
       {"if"},
       "condition, value, otherwise",
       "One of two values.",
       "if(1 < 2, 'yes', 'no')",
       "yes"},
      {"General",
       {"nullif"},
       "value, other",
       "The value, or NULL if it equals the other.",
       "nullif(0, 0)",
       "NULL"},
      {"General",
       {"try"},
       "expression",
       "The value, or NULL if computing it fails on the data.",
       "try('x'::INTEGER)",
       "NULL"},
      {"General",
       {"current_database"},
       "",
       "The database that `USE` has chosen.",
       "current_database()",
       "memory"},
      {"General",
       {"current_schema"},
       "",
       "The schema in which a new table goes.",
       "current_schema()",
       "main"},
      {"General",
       {"nextval"},
       "sequence",
       "The next value of a [sequence](tables.md#sequences).",
       "nextval('ids')",
       "1"},
      {"General",
       {"currval"},
       "sequence",
       "The last value that it gave, in any session.",
       "currval('ids')",
       "1"},
      {"General",
       {"setval"},
       "sequence, value [, is_used]",
       "Makes the value its last one, or with false its next.",
       "setval('ids', 40)",
       "40"},
      {"General", {"typeof"}, "value", "The name of its type.", "typeof(1.5)", "DECIMAL(2,1)"},
      {"Dates and times", {"date"}, "value", "A cast to `DATE`.", "date('2024-03-09 10:40')", "2024-03-09"},
      {"JSON",
       {"from_json", "json_transform"},
       "json, structure",
       "The document in the types that the structure names; NULL for a part that does not fit.",
       R"(from_json('{"a": ["1"], "b": 2}', '{"a": ["INTEGER"]}'))",
       "{'a': [1]}"},
      {"JSON",
       {"from_json_strict", "json_transform_strict"},
       "json, structure",
       "The same, with an error for a part that does not fit.",
       R"(from_json_strict('["1"]', '["INTEGER"]'))",
       "[1]"},
      {"Windows",
       {"fill"},
       "value",
       "The value, or for NULL one on the line through its neighbours, by the one `ORDER BY` key.",
       "fill(nullif(y, 20)) OVER (ORDER BY y)",
       "[10, 20, 60]"},
      {"Aggregates",
       {"histogram_exact"},
       "value, bins",
       "The count of each listed value. `histogram(value, bins)` counts up to each bound. The others count "
       "under the type's largest value.",
       "histogram_exact(x, [1, 2, 3])",
       "{1=1, 2=2, 3=0}"},
      {"Aggregates",
       {"reservoir_quantile"},
       "value, fraction [, size]",
       "The same as `quantile_disc`, which needs no sample.",
       "reservoir_quantile(y, 0.5)",
       "20"},
      {"Lists",
       {"list_transform", "list_apply", "array_transform", "array_apply", "apply"},
       "list, lambda item [, position]: value",
       "The lambda's value for each item.",
       "list_transform([4, 5], lambda x, i: x * i)",
       "[4, 10]"},
      {"Lists",
       {"list_filter", "array_filter", "filter"},
       "list, lambda item [, position]: condition",
       "The items for which the lambda is true.",
       "list_filter([4, 5], lambda x: x > 4)",
       "[5]"},
      {"Lists",
       {"list_reduce", "array_reduce", "reduce"},
       "list, lambda sum, item [, position]: value [, initial]",
       "The items folded into one value, from the left.",
       "list_reduce([1, 2, 3], lambda a, b: a * 10 + b)",
       "123"},
      {"Lists",
       {"generate_subscripts"},
       "list, 1",
       "A row for each position of the list, as `unnest` gives one for each item.",
       "generate_subscripts(['a'], 1)",
       "1"},
      {"Patterns",
       {"regexp_split_to_table"},
       "text, pattern",
       "A row for each part between matches.",
       "regexp_split_to_table('oat', ',')",
       "oat"},
      {"Aggregates",
       {"string_agg", "group_concat", "listagg"},
       "value [, separator]",
       "The texts of the values, joined by the separator or a comma.",
       "string_agg(y, '-' ORDER BY y DESC)",
       "60-20-10"},
      {"Aggregates",
       {"json_group_array"},
       "value",
       "A JSON array of the values.",
       "json_group_array(y)",
       "[10,20,60]"},
      {"Aggregates",
       {"json_group_object"},
       "key, value",
       "A JSON object of the pairs.",
       "json_group_object(y, x)",
       R"({"10":1,"20":2,"60":2})"},
  };
}

}  // namespace

const std::vector<FunctionDoc>& function_reference() {
  static const std::vector<FunctionDoc> reference = [] {
    std::vector<FunctionDoc> all = scalar_function_docs();
    for (const auto& docs : {aggregate_function_docs(), window_function_docs(), rewritten_function_docs(),
                             reflective_function_docs(), built_in_macro_docs()})
      all.insert(all.end(), docs.begin(), docs.end());
    return all;
  }();
  return reference;
}

bool is_built_in_function(const std::string& name) {
  static const std::set<std::string> names = [] {
    std::set<std::string> all;
    for (const FunctionDoc& doc : function_reference()) all.insert(doc.names.begin(), doc.names.end());
    return all;
  }();
  return names.contains(name);
}

}  // namespace thresher
