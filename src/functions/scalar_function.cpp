#include "functions/scalar_function.h"

#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/python_families.h"

namespace thresher {
namespace {

FunctionTable make_function_table() {
  FunctionTable table;
  const auto add_section = [&](std::string_view title,
                               std::initializer_list<void (*)(FunctionTable&)> families) {
    table.start_section(title);
    for (const auto add_family : families) add_family(table);
  };
  // The overloads for UHUGEINT go before those for DOUBLE, which would take its arguments too.
  add_section("Numbers", {add_unsigned_huge_functions, add_arithmetic_functions, add_bitwise_functions,
                          add_integer_functions, add_math_functions, add_rounding_functions});
  add_section("Dates and times",
              {add_temporal_arithmetic_functions, add_temporal_constructors, add_date_part_functions,
               add_epoch_functions, add_truncation_functions, add_difference_functions,
               add_time_format_functions, add_clock_functions, add_zoned_time_functions});
  // An overload for JSON goes before that for VARCHAR, which would take its argument too.
  add_section("JSON", {add_json_extraction_functions, add_json_document_functions, add_json_editing_functions,
                       add_json_walking_functions, add_json_creation_functions});
  add_section("Text", {add_string_functions, add_substring_functions, add_split_functions, add_path_functions,
                       add_format_functions, add_display_functions, add_similarity_functions});
  add_section("Patterns", {add_like_functions, add_regex_functions});
  add_section("Bytes and digests", {add_encoding_functions, add_digest_functions});
  add_section("Bit strings", {add_bit_string_functions});
  add_section("Lists", {add_list_functions, add_list_combining_functions, add_list_search_functions,
                        add_list_order_functions, add_list_aggregate_functions, add_series_functions,
                        add_distance_functions, add_bin_functions});
  add_section("Maps", {add_map_functions});
  add_section("Structs and unions", {add_struct_functions});
  add_section("Variants", {add_variant_functions});
  add_section("Enums", {add_enum_functions});
  add_section("General", {add_extreme_functions, add_hash_function, add_comparison_key, add_partition_key,
                          add_volatile_functions});
  add_section("DataFrames",
              {add_python_power_function, add_python_duration_functions, add_python_calendar_functions,
               add_python_format_functions, add_python_text_functions});
  return table;
}

const FunctionTable& function_table() {
  static const FunctionTable table = make_function_table();
  return table;
}

}  // namespace

std::shared_ptr<const ScalarFunction> bind_scalar_function(std::string_view name,
                                                           std::vector<Argument> arguments) {
  const auto& table = function_table().overloads();
  const auto entry = table.find(name);
  if (entry == table.end()) fail(ErrorKind::Catalog, "There is no function named {}", name);
  std::vector<Argument> plain = arguments;
  for (Argument& argument : plain) argument.type = argument.type.plain();
  const bool has_names = !std::ranges::all_of(arguments, &std::string::empty, &Argument::name);
  for (const auto& [overload, sees] : entry->second) {
    if (has_names && sees != Sees::Names) continue;
    ScalarFunction call{std::string(name), sees == Sees::Forms ? arguments : plain,
                        StatementClock::current()};
    if (!overload(call)) continue;
    call.arguments = std::move(arguments);
    return std::make_shared<ScalarFunction>(std::move(call));
  }
  std::string types;
  for (const Argument& argument : arguments) {
    types += fmt::format("{}{}{}{}", types.empty() ? "" : ", ", argument.name,
                         argument.name.empty() ? "" : " := ", argument.type.to_string());
  }
  fail(ErrorKind::Binder, "No function matches {}({}): check the arguments, or cast them", name, types);
}

std::vector<std::string_view> scalar_function_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, overloads] : function_table().overloads()) names.emplace_back(name);
  return names;
}

const std::vector<FunctionDoc>& scalar_function_docs() { return function_table().docs(); }

}  // namespace thresher
