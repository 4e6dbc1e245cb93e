// The table functions that list the catalog, under DuckDB's names and with its columns.

#include <algorithm>
#include <limits>

#include "base/error.h"
#include "base/names.h"
#include "binder/function_reference.h"
#include "binder/macros.h"
#include "binder/relations.h"
#include "binder/system_rows.h"
#include "binder/table_functions.h"
#include "binder/type_names.h"
#include "catalog/definition_sql.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

using Cell = SystemRows::Cell;

/// An object's number, for joins between the listings. It follows from its qualified name.
size_t oid_of(std::initializer_list<std::string_view> names) {
  std::string key;
  for (const std::string_view name : names) key += fold_case(name) + '\0';
  // A double, and so any client, holds 53 bits.
  return std::hash<std::string>()(key) >> 11;
}

size_t oid_of(const FoundEntry& found) {
  return oid_of({found.schema.catalog->name(), found.schema.name, found.entry->noun(), found.entry->name});
}

Value no_tags() { return Value::nested(LogicalType::map(TypeId::Varchar, TypeId::Varchar), {}); }

/// A listing whose rows start with an object's database and schema.
SystemRows listing_of_objects(std::string_view columns, StatementContext& statement) {
  return {fmt::format("database_name TEXT, database_oid BIGINT, schema_name TEXT, schema_oid BIGINT, {}",
                      columns),
          statement};
}

void add_object(SystemRows& listing, const SchemaRef& schema, std::initializer_list<Cell> cells) {
  const std::string& database = schema.catalog->name();
  listing.add({database, oid_of({database}), schema.name, oid_of({database, schema.name})});
  listing.extend(cells);
}

/// The objects of every database that have one of these kinds of definition.
template <typename... Definitions>
std::vector<FoundEntry> all_objects(const CatalogView& view) {
  std::vector<FoundEntry> objects;
  for (const auto& [key, catalog] : view.catalogs()) {
    for (const SchemaRef& schema : view.schemas_of(catalog)) {
      for (const auto& [place, entry] :
           entries_in(view.transaction().snapshot(catalog), fold_case(schema.name))) {
        if ((std::holds_alternative<Definitions>(entry->definition) || ...))
          objects.push_back({schema, entry});
      }
    }
  }
  return objects;
}

BoundQuery list_databases(StatementContext& statement) {
  SystemRows listing(
      "database_name TEXT, database_oid BIGINT, path TEXT, comment TEXT, tags MAP(TEXT, TEXT), internal "
      "BOOL, type TEXT, readonly BOOL",
      statement);
  for (const auto& [key, catalog] : statement.catalog().catalogs())
    listing.add({catalog->name(),
                 oid_of({key}),
                 catalog->file() ? catalog->file()->path() : Cell(),
                 {},
                 no_tags(),
                 catalog->is_temporary(),
                 "thresher",
                 catalog->is_read_only()});
  return listing.finish();
}

BoundQuery list_schemas(StatementContext& statement) {
  const CatalogView& view = statement.catalog();
  SystemRows listing(
      "oid BIGINT, database_name TEXT, database_oid BIGINT, schema_name TEXT, comment TEXT, tags MAP(TEXT, "
      "TEXT), internal BOOL, sql TEXT",
      statement);
  for (const auto& [key, catalog] : view.catalogs()) {
    for (const SchemaRef& schema : view.schemas_of(catalog)) {
      listing.add({oid_of({key, schema.name}), catalog->name(), oid_of({key}), schema.name,
                   find_entry(view.transaction().snapshot(catalog), {fold_case(schema.name)})->comment,
                   no_tags(), schema.name == kMainSchema});
    }
  }
  return listing.finish();
}

/// Nothing for a table that is damaged, which must not hide the others.
std::optional<uint64_t> known_row_count(const FoundEntry& table) {
  try {
    return table.rows()->row_count();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::IO) throw;
    return std::nullopt;
  }
}

BoundQuery list_tables(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "table_name TEXT, table_oid BIGINT, comment TEXT, tags MAP(TEXT, TEXT), internal BOOL, temporary BOOL, "
      "has_primary_key BOOL, estimated_size BIGINT, column_count BIGINT, index_count BIGINT, "
      "check_constraint_count BIGINT, sql TEXT",
      statement);
  for (const FoundEntry& table : all_objects<TableEntry>(statement.catalog())) {
    const TableSchema& schema = table.table_schema();
    const auto checks = static_cast<size_t>(std::ranges::count(
        schema.constraints, syntax::ConstraintKind::Check, &TableSchema::Constraint::kind));
    add_object(listing, table.schema,
               {table.entry->name, oid_of(table), table.entry->comment, no_tags(), false,
                table.schema.catalog->is_temporary(), schema.primary_key() != nullptr, known_row_count(table),
                schema.columns.size(), schema.constraints.size() - checks + schema.indexes.size(), checks,
                definition_sql(statement.catalog(), table)});
  }
  return listing.finish();
}

/// No view is bound for this, since that could open files.
BoundQuery list_views(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "view_name TEXT, view_oid BIGINT, comment TEXT, tags MAP(TEXT, TEXT), internal BOOL, temporary BOOL, "
      "column_count BIGINT, "
      "sql TEXT, is_bound BOOL, query TEXT",
      statement);
  for (const FoundEntry& found : all_objects<ViewEntry, RegisteredEntry>(statement.catalog())) {
    const auto* view = found.entry->as<ViewEntry>();
    add_object(listing, found.schema,
               {found.entry->name,
                oid_of(found),
                found.entry->comment,
                no_tags(),
                false,
                found.schema.catalog->is_temporary(),
                {},
                definition_sql(statement.catalog(), found),
                false,
                view != nullptr ? syntax::to_sql(*view->query) : Cell()});
  }
  return listing.finish();
}

/// None for a view that no longer binds, which must not hide the other tables.
TableSchema columns_of_entry(const FoundEntry& found, StatementContext& outer) {
  if (found.entry->as<TableEntry>() != nullptr) return found.table_schema();
  StatementContext statement(outer.context());
  const Nesting::Level level(statement.nesting(), 0, outer.nesting().depth());
  TableSchema schema;
  try {
    for (const PlanColumn& column : bind_entry(found, 0, statement).columns)
      schema.columns.push_back({0, column.name, column.type});
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Catalog && error.kind() != ErrorKind::Binder &&
        error.kind() != ErrorKind::IO)
      throw;
  }
  if (const auto* view = found.entry->as<ViewEntry>()) {
    for (const auto& [name, comment] : view->column_comments) {
      if (const std::optional<size_t> field = schema.find_column(name))
        schema.columns[*field].comment = comment;
    }
  }
  return schema;
}

size_t binary_digits(const LogicalType& type) {
  if (type.id() == TypeId::Float) return std::numeric_limits<float>::digits;
  return type.id() == TypeId::Double ? std::numeric_limits<double>::digits : 8 * type.width();
}

BoundQuery list_columns(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "table_name TEXT, table_oid BIGINT, column_name TEXT, column_index INT, comment TEXT, internal BOOL, "
      "column_default TEXT, "
      "is_nullable BOOL, data_type TEXT, data_type_id BIGINT, character_maximum_length INT, "
      "numeric_precision INT, "
      "numeric_precision_radix INT, numeric_scale INT, tags MAP(TEXT, TEXT), is_generated BOOL, "
      "generation_expression TEXT",
      statement);
  // A view over this table needs only its shape, and listing again would never end.
  thread_local bool is_listing = false;
  if (std::exchange(is_listing, true)) return listing.finish();
  const std::unique_ptr<bool, void (*)(bool*)> reset(&is_listing, [](bool* flag) { *flag = false; });
  for (const FoundEntry& found : all_objects<TableEntry, ViewEntry, RegisteredEntry>(statement.catalog())) {
    size_t position = 0;
    for (const TableSchema::Column& column : columns_of_entry(found, statement).columns) {
      const LogicalType& type = column.type;
      const auto if_numeric = [&](size_t value) {
        return type.is_numeric() && !type.is_unsigned() ? value : Cell();
      };
      const Cell generated =
          column.generated
              ? fmt::format("CAST({} AS {})", syntax::to_sql(*column.generated), type.to_string())
              : Cell();
      add_object(listing, found.schema,
                 {found.entry->name,
                  oid_of(found),
                  column.name,
                  ++position,
                  column.comment,
                  false,
                  column.default_value ? syntax::to_sql(*column.default_value) : generated,
                  !column.is_required,
                  type.to_string(),
                  {},
                  {},
                  if_numeric(type.is_decimal() ? type.precision() : binary_digits(type)),
                  if_numeric(type.is_decimal() ? 10 : 2),
                  if_numeric(type.scale()),
                  no_tags(),
                  column.generated != nullptr,
                  generated});
    }
  }
  return listing.finish();
}

BoundQuery list_constraints(StatementContext& statement) {
  constexpr std::array kKinds{"PRIMARY KEY", "UNIQUE", "CHECK", "FOREIGN KEY"};
  const CatalogView& view = statement.catalog();
  SystemRows listing = listing_of_objects(
      "table_name TEXT, table_oid BIGINT, constraint_index BIGINT, constraint_type TEXT, constraint_text "
      "TEXT, expression TEXT, "
      "constraint_column_indexes BIGINT[], constraint_column_names TEXT[], constraint_name TEXT, "
      "referenced_table TEXT, "
      "referenced_column_names TEXT[]",
      statement);
  size_t index = 0;
  for (const FoundEntry& table : all_objects<TableEntry>(view)) {
    const TableSchema& schema = table.table_schema();
    const std::string& name = table.entry->name;
    for (const TableSchema::Constraint& constraint : schema.constraints) {
      add_object(listing, table.schema,
                 {name, oid_of(table), index++, kKinds[static_cast<size_t>(constraint.kind)],
                  constraint_sql(view, table, constraint),
                  constraint.condition ? syntax::to_sql(*constraint.condition) : Cell(),
                  schema.positions_of(constraint.columns), schema.names_of(constraint.columns),
                  constraint.name, constraint.referenced_table.empty() ? Cell() : constraint.referenced_table,
                  referenced_names(view, table, constraint)});
    }
    for (size_t field = 0; field < schema.columns.size(); ++field) {
      const TableSchema::Column& column = schema.columns[field];
      if (!column.is_required) continue;
      add_object(listing, table.schema,
                 {name,
                  oid_of(table),
                  index++,
                  "NOT NULL",
                  "NOT NULL",
                  {},
                  std::vector{field},
                  std::vector{column.name},
                  fmt::format("{}_{}_not_null", name, fold_case(column.name)),
                  {},
                  std::vector<std::string>()});
    }
  }
  return listing.finish();
}

BoundQuery list_indexes(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "index_name TEXT, index_oid BIGINT, table_name TEXT, table_oid BIGINT, comment TEXT, tags MAP(TEXT, "
      "TEXT), is_unique BOOL, "
      "is_primary BOOL, expressions TEXT, sql TEXT",
      statement);
  for (const FoundEntry& table : all_objects<TableEntry>(statement.catalog())) {
    for (const TableSchema::Index& index : table.table_schema().indexes) {
      add_object(listing, table.schema,
                 {index.name, oid_of({table.schema.catalog->name(), table.schema.name, "index", index.name}),
                  table.entry->name, oid_of(table), index.comment, no_tags(), index.is_unique, false,
                  index_keys_sql(index), index_sql(table, index)});
    }
  }
  return listing.finish();
}

BoundQuery list_sequences(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "sequence_name TEXT, sequence_oid BIGINT, comment TEXT, tags MAP(TEXT, TEXT), temporary BOOL, "
      "start_value BIGINT, "
      "min_value BIGINT, max_value BIGINT, increment_by BIGINT, cycle BOOL, last_value BIGINT, sql TEXT",
      statement);
  for (const FoundEntry& found : all_objects<SequenceEntry>(statement.catalog())) {
    const SequenceRules& rules = found.entry->as<SequenceEntry>()->rules;
    const SequencePosition position = found.entry->as<SequenceEntry>()->counter->position();
    add_object(listing, found.schema,
               {found.entry->name, oid_of(found), found.entry->comment, no_tags(),
                found.schema.catalog->is_temporary(), rules.start, rules.min, rules.max, rules.increment,
                rules.cycles, position.is_used ? position.value : Cell(),
                definition_sql(statement.catalog(), found)});
  }
  return listing.finish();
}

BoundQuery list_types(StatementContext& statement) {
  SystemRows listing = listing_of_objects(
      "type_oid BIGINT, type_name TEXT, type_size BIGINT, logical_type TEXT, type_category TEXT, comment "
      "TEXT, "
      "tags MAP(TEXT, TEXT), internal BOOL, extension_name TEXT, labels TEXT[]",
      statement);
  for (const auto& [name, type] : built_in_type_names()) {
    listing.add({"system", oid_of({"system"}), "main", oid_of({"system", "main"})});
    listing.extend({static_cast<int64_t>(type.id()),
                    fold_case(name),
                    type.width(),
                    type.to_string(),
                    {},
                    {},
                    no_tags(),
                    true,
                    {},
                    {}});
  }
  for (const FoundEntry& found : all_objects<LogicalType>(statement.catalog())) {
    const LogicalType& type = *found.entry->as<LogicalType>();
    const std::string text = type.id() == TypeId::List ? "LIST" : type.to_string();
    add_object(
        listing, found.schema,
        {oid_of(found),
         found.entry->name,
         type.width(),
         text.substr(0, text.find('(')),
         {},
         found.entry->comment,
         no_tags(),
         false,
         {},
         type.id() == TypeId::Enum ? std::vector(type.labels().begin(), type.labels().end()) : Cell()});
  }
  return listing.finish();
}

/// A row for each name, and for each overload of a macro.
BoundQuery list_functions(StatementContext& statement) {
  SystemRows listing(
      "database_name TEXT, schema_name TEXT, function_name TEXT, alias_of TEXT, function_type TEXT, "
      "description TEXT, "
      "internal BOOL, comment TEXT, parameters TEXT[], macro_definition TEXT",
      statement);
  for (const FunctionDoc& doc : function_reference()) {
    const char* kind = doc.section == "Aggregates" ? "aggregate"
                       : doc.section == "Windows"  ? "window"
                                                   : "scalar";
    for (const std::string& name : doc.names)
      listing.add({"system", kMainSchema, name, name != doc.names[0] ? doc.names[0] : Cell(), kind,
                   doc.description, true});
  }
  for (const std::string& name : table_function_names())
    listing.add({"system", kMainSchema, name, {}, "table", {}, true});
  for (const auto& [schema, entry, lake_rows] : all_objects<syntax::Macro>(statement.catalog())) {
    const syntax::Macro& macro = *entry->as<syntax::Macro>();
    for (const auto& [parameters, body] : macro.overloads) {
      std::vector<std::string> names;
      for (const syntax::Macro::Parameter& parameter : parameters) names.push_back(parameter.name);
      listing.add({schema.catalog->name(),
                   schema.name,
                   entry->name,
                   {},
                   is_table_macro(macro) ? "table_macro" : "macro",
                   {},
                   false,
                   entry->comment,
                   names,
                   std::visit([](const auto& part) { return syntax::to_sql(*part); }, body)});
    }
  }
  return listing.finish();
}

constexpr std::pair<std::string_view, BoundQuery (*)(StatementContext&)> kCatalogListings[] = {
    {"duckdb_columns", list_columns},     {"duckdb_constraints", list_constraints},
    {"duckdb_databases", list_databases}, {"duckdb_functions", list_functions},
    {"duckdb_indexes", list_indexes},     {"duckdb_schemas", list_schemas},
    {"duckdb_sequences", list_sequences}, {"duckdb_tables", list_tables},
    {"duckdb_types", list_types},         {"duckdb_views", list_views}};

BoundQuery bind_catalog_listing(const syntax::TableFunction& function, const Environment& environment) {
  refuse_arguments(function.call);
  const auto is_called = [&](const auto& listing) { return listing.first == function.call.name; };
  return std::ranges::find_if(kCatalogListings, is_called)->second(environment.statement);
}

}  // namespace

TableFunction catalog_listing_function() {
  TableFunction function{.bind = bind_catalog_listing};
  for (const auto& [name, list] : kCatalogListings) function.names.push_back(name);
  return function;
}

}  // namespace thresher
