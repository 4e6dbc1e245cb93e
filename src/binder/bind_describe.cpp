#include <fmt/format.h>

#include "binder/descriptions.h"
#include "binder/relations.h"
#include "binder/table_functions/lake_tables.h"
#include "formats/files/open_files.h"
#include "syntax/parser.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

constexpr std::string_view kAllTables = R"(
    SELECT database_name AS database, schema_name AS schema, table_name AS name,
      list(column_name ORDER BY column_index) AS column_names, list(data_type ORDER BY column_index) AS column_types,
      database_name = 'temp' AS temporary
    FROM duckdb_columns() GROUP BY 1, 2, 3 ORDER BY 1, 2, 3)";

/// A column of SUMMARIZE.
struct Statistic {
  enum class Needs : uint8_t { Nothing, NumberOrTime, Number };

  const char* name;
  /// SQL over the column `{0}`.
  std::string_view formula;
  Needs needs = Needs::Nothing;

  bool applies_to(const LogicalType& type) const {
    const bool is_moment = type.id() == TypeId::Date || is_time(type.id()) || is_timestamp(type.id());
    return needs == Needs::Nothing || type.is_numeric() || (needs == Needs::NumberOrTime && is_moment);
  }
};

constexpr Statistic kStatistics[] = {
    {"min", "min({0})::VARCHAR"},
    {"max", "max({0})::VARCHAR"},
    {"approx_unique", "approx_count_distinct({0})"},
    {"avg", "avg({0})::VARCHAR", Statistic::Needs::NumberOrTime},
    {"std", "stddev({0})::VARCHAR", Statistic::Needs::Number},
    {"q25", "approx_quantile({0}, 0.25)::VARCHAR", Statistic::Needs::NumberOrTime},
    {"q50", "approx_quantile({0}, 0.5)::VARCHAR", Statistic::Needs::NumberOrTime},
    {"q75", "approx_quantile({0}, 0.75)::VARCHAR", Statistic::Needs::NumberOrTime},
    {"count", "count(*)"},
    {"null_percentage", "(100 - 100 * count({0}) / nullif(count(*), 0))::DECIMAL(9, 2)"},
};

/// One row of aggregates, in a list for each statistic, which `unnest` turns into a row for each column.
BoundQuery summarize(BoundQuery rows, size_t offset, const Environment& environment) {
  syntax::Call names{"list_value"};
  syntax::Call types{"list_value"};
  for (const PlanColumn& column : rows.columns) {
    names.arguments.push_back(
        syntax::make_expression(offset, syntax::Literal{syntax::Literal::Kind::String, column.name}));
    types.arguments.push_back(syntax::make_expression(
        offset, syntax::Literal{syntax::Literal::Kind::String, column.type.to_string()}));
  }
  const auto unnest = [&](syntax::Call list) {
    return syntax::make_expression(
        offset, syntax::Call{"unnest", {syntax::make_expression(offset, std::move(list))}});
  };
  syntax::Select select{
      .items = {{unnest(std::move(names)), "column_name"}, {unnest(std::move(types)), "column_type"}}};

  for (const Statistic& statistic : kStatistics) {
    std::string list;
    for (size_t i = 0; i < rows.columns.size(); ++i) {
      list += statistic.applies_to(rows.columns[i].type)
                  ? fmt::format(fmt::runtime(statistic.formula), fmt::format("#{}", i + 1))
                  : "NULL::VARCHAR";
      list += ',';
    }
    const auto query =
        std::get<syntax::QueryPtr>(syntax::parse(fmt::format("SELECT unnest([{}])", list))[0].node);
    select.items.push_back({std::get<syntax::Select>(query->body).items[0].expression, statistic.name});
  }
  BoundQuery summary;
  environment.statement.expanding("statement", "SUMMARIZE", offset, [&] {
    summary = bind_select(select, {std::move(rows.plan), Scope("", rows.columns)}, {}, environment);
  });
  return summary;
}

BoundQuery bind_show(const syntax::Describe& show, StatementContext& statement) {
  const CatalogView& view = statement.catalog();
  BoxedRows rows;
  if (show.kind == syntax::Describe::Kind::Tables) {
    const std::optional<SchemaRef> in_lake = view.find_lake_schema(show.schema);
    if (!in_lake && view.schemas_to_search(show.schema).empty()) view.fail_unknown_schema(show.schema);
    for (std::string& name : in_lake ? tables_in_lake(*in_lake, statement) : view.relation_names(show.schema))
      rows.push_back({Value::string(std::move(name))});
    return constant_rows({{"name", TypeId::Varchar}}, rows, statement.ids());
  }
  const bool shows_schemas = show.kind == syntax::Describe::Kind::Schemas;
  const std::vector<SchemaRef> path = view.schemas_to_search({});
  for (const auto& [key, catalog] : view.catalogs()) {
    if (catalog->is_temporary()) continue;
    if (!shows_schemas) rows.push_back({Value::string(catalog->name())});
    for (const SchemaRef& schema : shows_schemas ? view.schemas_of(catalog) : std::vector<SchemaRef>()) {
      // The temporary schema comes first in every path.
      const bool is_current = path.size() > 1 && path[1].catalog == catalog && path[1].name == schema.name;
      rows.push_back(
          {Value::string(catalog->name()), Value::string(schema.name), Value::boolean(is_current)});
    }
  }
  std::vector<Field> fields{{"database_name", TypeId::Varchar}};
  if (shows_schemas)
    fields.insert(fields.end(), {{"schema_name", TypeId::Varchar}, {"current", TypeId::Boolean}});
  return constant_rows(fields, rows, statement.ids());
}

}  // namespace

BoundQuery bind_describe(const syntax::Describe& describe, const Environment& environment) {
  StatementContext& statement = environment.statement;
  BoxedRows rows;
  if (describe.kind == syntax::Describe::Kind::AllTables)
    return bind_system_query("SHOW ALL TABLES", kAllTables, 0, statement);
  if (!describe.query) return bind_show(describe, statement);
  // No scan will check a guess at a file's types.
  if (describe.kind == syntax::Describe::Kind::Columns) statement.files().require_exact_types();
  BoundQuery query = bind_query(*describe.query, environment);
  if (describe.kind == syntax::Describe::Kind::Summary)
    return summarize(std::move(query), describe.query->offset, environment);
  for (const auto& [name, type, is_nullable, key, default_value] : describe_columns(query, statement)) {
    rows.push_back({Value::string(name), Value::string(type.to_string()), is_nullable, key, default_value});
  }
  std::vector<Field> fields;
  for (const char* name : {"column_name", "column_type", "null", "key", "default", "extra"})
    fields.push_back({name, TypeId::Varchar});
  return constant_rows(fields, rows, statement.ids());
}

}  // namespace thresher
