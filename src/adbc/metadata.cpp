#include "adbc/metadata.h"

#include "base/error.h"

namespace thresher::adbc {

namespace {

constexpr std::string_view kInfoQuery = R"(
WITH known AS (
  SELECT 0 AS code, union_value(string_value := 'Thresher')::{0} AS value
  UNION ALL SELECT 1, union_value(string_value := $version)
  UNION ALL SELECT 3, union_value(bool_value := true)
  UNION ALL SELECT 4, union_value(bool_value := false)
  UNION ALL SELECT 100, union_value(string_value := 'Thresher ADBC driver')
  UNION ALL SELECT 101, union_value(string_value := $version)
  UNION ALL SELECT 103, union_value(int64_value := {1}::BIGINT))
SELECT code::UINTEGER AS info_name, value AS info_value FROM known
WHERE $codes IS NULL OR list_contains($codes, code) ORDER BY code)";

constexpr std::string_view kInfoType =
    "UNION(string_value VARCHAR, bool_value BOOLEAN, int64_value BIGINT, int32_bitmask INTEGER, "
    "string_list VARCHAR[], int32_to_int32_list_map MAP(INTEGER, INTEGER[]))";

constexpr const char* kObjectQuery = R"(
WITH columns AS (
  SELECT database_name, schema_name, table_name, list({
    column_name: column_name, ordinal_position: column_index::INTEGER, remarks: comment,
    xdbc_data_type: NULL::SMALLINT, xdbc_type_name: data_type, xdbc_column_size: numeric_precision::INTEGER,
    xdbc_decimal_digits: numeric_scale::SMALLINT, xdbc_num_prec_radix: numeric_precision_radix::SMALLINT,
    xdbc_nullable: is_nullable::SMALLINT, xdbc_column_def: column_default, xdbc_sql_data_type: NULL::SMALLINT,
    xdbc_datetime_sub: NULL::SMALLINT, xdbc_char_octet_length: NULL::INTEGER,
    xdbc_is_nullable: if(is_nullable, 'YES', 'NO'), xdbc_scope_catalog: NULL::VARCHAR,
    xdbc_scope_schema: NULL::VARCHAR, xdbc_scope_table: NULL::VARCHAR, xdbc_is_autoincrement: NULL::BOOLEAN,
    xdbc_is_generatedcolumn: is_generated} ORDER BY column_index) AS items
  FROM duckdb_columns() WHERE $depth > 3 AND column_name ILIKE $column ESCAPE '\' GROUP BY ALL),
constraints AS (
  SELECT database_name, schema_name, table_name, list({
    constraint_name: constraint_name, constraint_type: constraint_type,
    constraint_column_names: constraint_column_names,
    constraint_column_usage: list_transform(referenced_column_names, lambda name: {
      fk_catalog: database_name, fk_db_schema: schema_name, fk_table: referenced_table, fk_column_name: name})}
    ORDER BY constraint_index) AS items
  FROM duckdb_constraints() WHERE $depth > 3 AND constraint_type <> 'NOT NULL' GROUP BY ALL),
tables AS (
  SELECT database_name, schema_name, list({
    table_name: table_name, table_type: table_type,
    table_columns: if($depth > 3, coalesce(columns.items, []), NULL),
    table_constraints: if($depth > 3, coalesce(constraints.items, []), NULL)} ORDER BY table_name) AS items
  FROM (SELECT table_catalog AS database_name, table_schema AS schema_name, table_name, table_type
        FROM information_schema.tables)
  LEFT JOIN columns USING (database_name, schema_name, table_name)
  LEFT JOIN constraints USING (database_name, schema_name, table_name)
  WHERE table_name ILIKE $table ESCAPE '\' AND ($types IS NULL OR list_contains($types, table_type))
  GROUP BY ALL),
schemas AS (
  SELECT database_name, list({
    db_schema_name: schema_name, db_schema_tables: if($depth > 2, coalesce(items, []), NULL)}
    ORDER BY schema_name) AS items
  FROM duckdb_schemas() LEFT JOIN tables USING (database_name, schema_name)
  WHERE schema_name ILIKE $schema ESCAPE '\' GROUP BY ALL)
SELECT database_name AS catalog_name, if($depth > 1, coalesce(items, []), NULL) AS catalog_db_schemas
FROM duckdb_databases() LEFT JOIN schemas USING (database_name)
WHERE database_name ILIKE $catalog ESCAPE '\' ORDER BY database_name)";

Value pattern_of(const char* text) { return Value::string(text != nullptr ? text : "%"); }

void export_as_it_is(Cursor rows, ArrowArrayStream* out) {
  std::vector<Field> fields = rows.fields();
  export_rows(std::move(rows), std::move(fields), out);
}

}  // namespace

void export_info(Client& client, std::optional<std::span<const uint32_t>> codes, ArrowArrayStream* out) {
  const LogicalType list = LogicalType::list(TypeId::BigInt);
  std::vector<Value> wanted;
  for (const uint32_t code : codes.value_or(std::span<const uint32_t>()))
    wanted.push_back(Value::integer(TypeId::BigInt, code));
  Cursor rows = client.execute(fmt::format(kInfoQuery, kInfoType, kVersion110),
                               {{"codes", codes ? Value::nested(list, std::move(wanted)) : Value(list)},
                                {"version", Value::string(THRESHER_VERSION)}});
  std::vector<Field> fields = rows.fields();
  fields[0].type = fields[0].type.with_arrow_form({.is_required = true});
  fields[1].type = fields[1].type.with_arrow_form({.format = "+ud:0,1,2,3,4,5"});
  export_rows(std::move(rows), std::move(fields), out);
}

void export_table_types(Client& client, ArrowArrayStream* out) {
  export_as_it_is(client.execute("SELECT unnest(['BASE TABLE', 'LOCAL TEMPORARY', 'VIEW']) AS table_type"),
                  out);
}

void export_objects(Client& client, const ObjectFilter& filter, ArrowArrayStream* out) {
  const LogicalType list = LogicalType::list(TypeId::Varchar);
  std::vector<Value> types;
  for (const char** type = filter.table_types; type != nullptr && *type != nullptr; ++type)
    types.push_back(Value::string(*type));
  export_as_it_is(
      client.execute(
          kObjectQuery,
          {{"depth", Value::integer(TypeId::Integer, filter.depth == 0 ? 4 : filter.depth)},
           {"catalog", pattern_of(filter.catalog)},
           {"schema", pattern_of(filter.schema)},
           {"table", pattern_of(filter.table)},
           {"column", pattern_of(filter.column)},
           {"types", filter.table_types != nullptr ? Value::nested(list, std::move(types)) : Value(list)}}),
      out);
}

}  // namespace thresher::adbc
