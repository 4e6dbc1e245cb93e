// The table functions behind the PRAGMAs that describe a table or the engine.

#include <algorithm>

#include "base/error.h"
#include "base/version.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/system_rows.h"
#include "binder/table_functions.h"
#include "catalog/definitions.h"
#include "functions/cast.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

BoundQuery bind_table_info(const syntax::Call& call, const Environment& environment) {
  if (call.arguments.size() != 1)
    fail(ErrorKind::Binder, "{} takes the name of a table or a view", call.name);
  const Value text =
      cast_value(bind_constant(*call.arguments[0], "the name of a table", environment), TypeId::Varchar);
  syntax::QualifiedName name = parse_object_name(text.is_null() ? "NULL" : text.as_string());
  name.offset = call.arguments[0]->offset;
  StatementContext& statement = environment.statement;
  const std::optional<FoundEntry> found =
      statement.catalog().find(Namespace::Relation, name.qualifiers, name.text);
  if (!found) statement.catalog().fail_unknown_table(name);
  TableSchema schema;
  if (found->entry->as<TableEntry>() != nullptr) {
    schema = found->table_schema();
  } else {
    StatementContext apart(statement.context());
    const Nesting::Level level(apart.nesting(), name.offset, statement.nesting().depth());
    schema = TableSchema::of(apart.finish(bind_entry(*found, name.offset, apart)).fields());
  }
  SystemRows rows("cid INT, name TEXT, type TEXT, \"notnull\" BOOL, dflt_value TEXT, pk BOOL", statement);
  const TableSchema::Constraint* key = schema.primary_key();
  size_t position = 0;
  for (const TableSchema::Column& column : schema.columns) {
    rows.add({position++, column.name, column.type.to_string(), column.is_required,
              column.default_value ? syntax::to_sql(*column.default_value) : SystemRows::Cell(),
              key != nullptr && std::ranges::count(key->columns, column.id) > 0});
  }
  return rows.finish();
}

BoundQuery bind_pragma(const syntax::TableFunction& function, const Environment& environment) {
  const std::string& name = function.call.name;
  if (name == "pragma_table_info") return bind_table_info(function.call, environment);
  refuse_arguments(function.call);
  const std::string sql =
      name == "pragma_database_list" ? "SELECT database_oid AS seq, database_name AS name, path AS file FROM "
                                       "duckdb_databases() WHERE NOT internal"
      : name == "pragma_platform"    ? fmt::format("SELECT '{}' AS platform", platform_name())
      : name == "pragma_user_agent"
          ? fmt::format("SELECT 'thresher/v{}({})' AS user_agent", version_number(), platform_name())
          : fmt::format("SELECT 'v{}' AS library_version, '{}' AS source_id, 'Thresher' AS codename",
                        version_number(), source_commit());
  return bind_system_query(name, sql, 0, environment.statement);
}

}  // namespace

TableFunction pragma_function() {
  return {
      {"pragma_database_list", "pragma_platform", "pragma_table_info", "pragma_user_agent", "pragma_version"},
      bind_pragma};
}

}  // namespace thresher
