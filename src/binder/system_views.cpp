// information_schema and the other built-in views, as SQL over the functions that list the catalog.

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/relations.h"
#include "syntax/parser.h"

namespace thresher {

namespace {

struct SystemView {
  std::string_view name;
  std::string_view sql;
};

constexpr SystemView kInformationViews[] = {
    {"character_sets", R"(
      SELECT NULL::VARCHAR AS character_set_catalog, NULL::VARCHAR AS character_set_schema,
        'UTF8' AS character_set_name, 'UCS' AS character_repertoire, 'UTF8' AS form_of_use,
        current_database() AS default_collate_catalog, 'pg_catalog' AS default_collate_schema,
        'ucs_basic' AS default_collate_name)"},
    {"check_constraints", R"(
      SELECT database_name AS constraint_catalog, schema_name AS constraint_schema, constraint_name,
        if(constraint_type = 'CHECK', constraint_text, constraint_column_names[1] || ' IS NOT NULL') AS check_clause
      FROM duckdb_constraints() WHERE constraint_type IN ('CHECK', 'NOT NULL'))"},
    {"columns", R"(
      SELECT database_name AS table_catalog, schema_name AS table_schema, table_name, column_name,
        column_index AS ordinal_position, column_default, if(is_nullable, 'YES', 'NO') AS is_nullable, data_type,
        character_maximum_length, NULL::INTEGER AS character_octet_length, numeric_precision,
        numeric_precision_radix, numeric_scale, NULL::INTEGER AS datetime_precision,
        if(is_generated, 'ALWAYS', 'NEVER') AS is_generated, generation_expression, comment AS COLUMN_COMMENT
      FROM duckdb_columns())"},
    {"constraint_column_usage", R"(
      SELECT database_name AS table_catalog, schema_name AS table_schema, table_name,
        unnest(constraint_column_names) AS column_name, database_name AS constraint_catalog,
        schema_name AS constraint_schema, constraint_name, constraint_type, constraint_text
      FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL')"},
    {"constraint_table_usage", R"(
      SELECT database_name AS table_catalog, schema_name AS table_schema, table_name,
        database_name AS constraint_catalog, schema_name AS constraint_schema, constraint_name, constraint_type
      FROM duckdb_constraints() WHERE constraint_type <> 'NOT NULL')"},
    {"key_column_usage", R"(
      SELECT database_name AS constraint_catalog, schema_name AS constraint_schema, constraint_name,
        database_name AS table_catalog, schema_name AS table_schema, table_name, column_name,
        place AS ordinal_position,
        if(constraint_type = 'FOREIGN KEY', place, NULL)::INTEGER AS position_in_unique_constraint
      FROM (SELECT *, unnest(constraint_column_names) AS column_name,
              generate_subscripts(constraint_column_names, 1) AS place
            FROM duckdb_constraints() WHERE constraint_type NOT IN ('CHECK', 'NOT NULL')))"},
    {"referential_constraints", R"(
      SELECT f.database_name AS constraint_catalog, f.schema_name AS constraint_schema, f.constraint_name,
        f.database_name AS unique_constraint_catalog, f.schema_name AS unique_constraint_schema,
        min(k.constraint_name) AS unique_constraint_name, 'NONE' AS match_option, 'NO ACTION' AS update_rule,
        'NO ACTION' AS delete_rule
      FROM duckdb_constraints() f JOIN duckdb_constraints() k
        ON k.schema_oid = f.schema_oid AND k.table_name = f.referenced_table
        AND list_sort(k.constraint_column_names) = list_sort(f.referenced_column_names)
      WHERE k.constraint_type IN ('PRIMARY KEY', 'UNIQUE')
      GROUP BY f.database_name, f.schema_name, f.table_name, f.constraint_name ORDER BY 1, 2, 3)"},
    {"schemata", "SELECT database_name AS catalog_name, schema_name FROM duckdb_schemas()"},
    {"table_constraints", R"(
      SELECT database_name AS constraint_catalog, schema_name AS constraint_schema, constraint_name,
        database_name AS table_catalog, schema_name AS table_schema, table_name,
        replace(constraint_type, 'NOT NULL', 'CHECK') AS constraint_type, 'NO' AS is_deferrable,
        'NO' AS initially_deferred, 'YES' AS enforced, 'YES' AS nulls_distinct
      FROM duckdb_constraints())"},
    {"tables", R"(
      SELECT database_name AS table_catalog, schema_name AS table_schema, table_name, table_type,
        NULL::VARCHAR AS self_referencing_column_name, NULL::VARCHAR AS reference_generation,
        NULL::VARCHAR AS user_defined_type_catalog, NULL::VARCHAR AS user_defined_type_schema,
        NULL::VARCHAR AS user_defined_type_name, if(table_type = 'VIEW', 'NO', 'YES') AS is_insertable_into,
        'NO' AS is_typed, if(table_type = 'LOCAL TEMPORARY', 'PRESERVE', NULL) AS commit_action,
        comment AS TABLE_COMMENT
      FROM (SELECT database_name, schema_name, table_name, comment,
              if(temporary, 'LOCAL TEMPORARY', 'BASE TABLE') AS table_type FROM duckdb_tables()
            UNION ALL SELECT database_name, schema_name, view_name, comment, 'VIEW' FROM duckdb_views())
      ORDER BY lower(table_catalog), lower(table_schema), lower(table_name))"},
    {"views", R"(
      SELECT database_name AS table_catalog, schema_name AS table_schema, view_name AS table_name,
        query AS view_definition
      FROM duckdb_views())"},
};

constexpr std::string_view kSqliteMaster = R"(
    SELECT 'table' AS type, table_name AS name, table_name AS tbl_name, 0 AS rootpage, sql FROM duckdb_tables()
    UNION ALL SELECT 'view', view_name, view_name, 0, sql FROM duckdb_views()
    UNION ALL SELECT 'index', index_name, table_name, 0, sql FROM duckdb_indexes())";

/// These need no schema, and any table of the same name hides them.
constexpr SystemView kMainViews[] = {
    {"duckdb_columns", "FROM duckdb_columns()"},
    {"duckdb_constraints", "FROM duckdb_constraints()"},
    {"duckdb_databases", "FROM duckdb_databases() WHERE NOT internal"},
    {"duckdb_indexes", "FROM duckdb_indexes()"},
    {"duckdb_schemas", "FROM duckdb_schemas() WHERE NOT internal"},
    {"duckdb_tables", "FROM duckdb_tables()"},
    {"duckdb_types", "FROM duckdb_types()"},
    {"duckdb_views", "FROM duckdb_views()"},
    {"pragma_database_list", "FROM pragma_database_list()"},
    {"sqlite_master", kSqliteMaster},
    {"sqlite_schema", kSqliteMaster},
};

}  // namespace

BoundQuery bind_system_query(const std::string& view, std::string_view sql, size_t offset,
                             StatementContext& statement) {
  BoundQuery rows;
  statement.expanding("view", view, offset,
                      [&] { rows = bind_query(*syntax::parse_query(sql), {statement}); });
  return rows;
}

std::optional<BoundQuery> bind_system_view(const syntax::NamedTable& table, size_t offset,
                                           StatementContext& statement) {
  const std::string schema =
      table.qualifiers.empty() ? std::string(kMainSchema) : fold_case(table.qualifiers.back());
  if (schema != kMainSchema && schema != kInformationSchema) return std::nullopt;
  std::vector<std::string> names;
  for (const auto& [name, sql] :
       schema == kMainSchema ? std::span<const SystemView>(kMainViews) : kInformationViews) {
    if (same_name(names.emplace_back(name), table.name))
      return bind_system_query(table.name, sql, offset, statement);
  }
  if (schema == kMainSchema) return std::nullopt;
  fail(ErrorKind::Catalog, "information_schema has no table named \"{}\"{}", table.name,
       suggestion(table.name, names));
}

}  // namespace thresher
