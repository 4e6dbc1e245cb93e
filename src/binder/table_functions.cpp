#include "binder/table_functions.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/built_in_macros.h"
#include "binder/macros.h"
#include "binder/relations.h"
#include "binder/windowing.h"

// Declares the function that defines a table function, and calls it.
#define THRESHER_TABLE_FUNCTION(definition) \
  [] {                                      \
    extern TableFunction definition();      \
    return definition();                    \
  }()

namespace thresher {

std::span<const TableFunction> table_functions() {
  static const TableFunction functions[] = {
      THRESHER_TABLE_FUNCTION(integrity_check_function),
      THRESHER_TABLE_FUNCTION(read_files_function),
      THRESHER_TABLE_FUNCTION(sniff_csv_function),
      THRESHER_TABLE_FUNCTION(whole_files_function),
      THRESHER_TABLE_FUNCTION(parquet_footers_function),
      THRESHER_TABLE_FUNCTION(sequence_function),
      THRESHER_TABLE_FUNCTION(function_reference_function),
      THRESHER_TABLE_FUNCTION(catalog_listing_function),
      THRESHER_TABLE_FUNCTION(pragma_function),
      THRESHER_TABLE_FUNCTION(query_text_function),
      THRESHER_TABLE_FUNCTION(histogram_function),
      THRESHER_TABLE_FUNCTION(repeat_function),
      THRESHER_TABLE_FUNCTION(session_listing_function),
      THRESHER_TABLE_FUNCTION(lake_table_function),
  };
  return functions;
}

namespace {

const TableFunction* find_table_function(std::string_view name) {
  for (const TableFunction& function : table_functions()) {
    if (std::ranges::count(function.names, name) > 0) return &function;
  }
  return nullptr;
}

[[noreturn]] void fail_unknown_table_function(const std::string& name) {
  const std::vector<std::string> known = table_function_names();
  fail(ErrorKind::Catalog, "There is no table function named \"{}\"{}", name, suggestion(name, known));
}

BoundQuery bind_table_macro(const syntax::Macro& macro, const syntax::Call& call, size_t offset,
                            const Environment& environment) {
  if (!is_table_macro(macro)) fail(ErrorKind::Binder, "The macro {} gives a value, not a table", call.name);
  StatementContext& statement = environment.statement;
  const Scope no_columns;
  ExpressionBinder arguments(environment, no_columns, {"the arguments of a table macro"});
  BoundQuery rows;
  statement.expanding("macro", call.name, offset, [&] {
    rows =
        bind_query(*std::get<syntax::QueryPtr>(expand_macro(macro, call, arguments, statement)), environment);
  });
  return rows;
}

}  // namespace

std::vector<std::string> table_function_names() {
  std::vector<std::string> names = built_in_table_macro_names();
  for (const TableFunction& function : table_functions())
    names.insert(names.end(), function.names.begin(), function.names.end());
  return names;
}

BoundQuery with_ordinality(BoundQuery rows, IdSource& ids) {
  rows.plan =
      number_rows(std::move(rows.plan), rows.columns.emplace_back(ids.column(TypeId::BigInt, "ordinality")));
  return rows;
}

bool is_sequence(const syntax::TableFunction& function) {
  const TableFunction* found = find_table_function(function.call.name);
  return found != nullptr && found->is_sequence;
}

BoundQuery bind_table_function(const syntax::TableFunction& function, size_t offset,
                               const Environment& environment) {
  const syntax::Call& call = function.call;
  const CatalogView& catalog = environment.statement.catalog();
  if (catalog.schemas_to_search(call.qualifiers).empty()) catalog.fail_unknown_schema(call.qualifiers);
  const auto stored = catalog.find(Namespace::Macro, call.qualifiers, call.name);
  const syntax::Macro* macro = stored ? stored->entry->as<syntax::Macro>() : find_built_in_macro(call.name);
  const TableFunction* built_in = find_table_function(call.name);
  if (!macro && built_in == nullptr) fail_unknown_table_function(call.name);
  BoundQuery rows =
      macro ? bind_table_macro(*macro, call, offset, environment) : built_in->bind(function, environment);
  if (!function.with_ordinality || (!macro && built_in->is_sequence)) return rows;
  return with_ordinality(std::move(rows), environment.statement.ids());
}

}  // namespace thresher
