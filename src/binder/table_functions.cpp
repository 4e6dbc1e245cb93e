#include "binder/table_functions.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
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
      THRESHER_TABLE_FUNCTION(integrity_check_function),    THRESHER_TABLE_FUNCTION(read_files_function),
      THRESHER_TABLE_FUNCTION(sniff_csv_function),          THRESHER_TABLE_FUNCTION(whole_files_function),
      THRESHER_TABLE_FUNCTION(parquet_footers_function),    THRESHER_TABLE_FUNCTION(sequence_function),
      THRESHER_TABLE_FUNCTION(function_reference_function), THRESHER_TABLE_FUNCTION(catalog_listing_function),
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
  std::vector<std::string> known;
  for (const TableFunction& function : table_functions())
    known.insert(known.end(), function.names.begin(), function.names.end());
  fail(ErrorKind::Catalog, "There is no table function named \"{}\"{}", name, suggestion(name, known));
}

BoundQuery bind_table_macro(const syntax::Macro& macro, const syntax::Call& call, size_t offset,
                            const Environment& environment) {
  if (!std::holds_alternative<syntax::QueryPtr>(macro.body))
    fail(ErrorKind::Binder, "The macro {} gives a value, not a table", call.name);
  StatementContext& statement = environment.statement;
  BoundQuery rows;
  statement.expanding("macro", call.name, offset, [&] {
    rows = bind_query(*std::get<syntax::QueryPtr>(expand_macro(macro, call, statement)), environment);
  });
  return rows;
}

}  // namespace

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
  const auto macro = catalog.find(Namespace::Macro, call.qualifiers, call.name);
  const TableFunction* built_in = find_table_function(call.name);
  if (!macro && built_in == nullptr) fail_unknown_table_function(call.name);
  BoundQuery rows = macro ? bind_table_macro(*macro->entry->as<syntax::Macro>(), call, offset, environment)
                          : built_in->bind(function, environment);
  if (!function.with_ordinality || (!macro && built_in->is_sequence)) return rows;
  return with_ordinality(std::move(rows), environment.statement.ids());
}

}  // namespace thresher
