#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "binder/common_tables.h"
#include "binder/expression_binder.h"
#include "binder/file_tables.h"
#include "binder/relations.h"

#include "base/names.h"
#include "binder/lake_names.h"
#include "binder/table_expressions.h"
#include "binder/table_functions/lake_tables.h"
#include "lake/open_tables.h"

namespace thresher {
namespace {

/// What a table adds to a statement's size besides its columns: about what planning it costs, in expressions.
constexpr size_t kTableSize = 50;

/// A table's rows, and the name that qualifies its columns unless it has an alias.
struct NamedRows {
  std::string name;
  BoundQuery rows;
  /// The catalog and the schema, if it is in one.
  std::shared_ptr<const syntax::Qualifiers> qualifiers;
};

NamedRows bind_named(const syntax::NamedTable& table, size_t offset, const Environment& environment) {
  const std::string& name = table.name;
  StatementContext& statement = environment.statement;
  const bool is_bare = table.qualifiers.empty();
  if (is_bare && environment.common_tables != nullptr) {
    if (auto rows = environment.common_tables->read(name)) return {name, std::move(*rows)};
  }
  if (table.qualifiers.size() == 1 && same_name(table.qualifiers[0], "recurring") &&
      environment.common_tables != nullptr) {
    if (auto rows = environment.common_tables->read_recurring(name)) return {name, std::move(*rows)};
  }
  if (table.supplied) return {name, bind_supplied(*table.supplied, offset, environment)};
  if (const auto found = statement.catalog().find(Namespace::Relation, table.qualifiers, name))
    return {name, bind_entry(*found, offset, statement), qualifiers_of(found->schema)};
  const std::optional<LakeName> in_lake =
      is_bare && seems_path(table, statement)
          ? std::nullopt
          : find_in_lake({name, offset, table.qualifiers}, statement.catalog());
  if (const auto opened = in_lake ? statement.context().lake_tables.find(in_lake->home) : std::nullopt)
    return {name, scan_lake_table(opened->version->snapshot(), statement), qualifiers_of(in_lake->schema)};
  if (is_bare) {
    if (same_name(name, "reject_errors")) return {name, bind_rejected_records(statement)};
    if (seems_path(table, statement)) return {std::filesystem::path(name).stem(), bind_path(name, statement)};
    if (const auto supplied = statement.context().host.find_table(name))
      return {name, bind_supplied(*supplied, offset, environment)};
  }
  if (std::optional<BoundQuery> rows = bind_system_view(table, offset, statement))
    return {name, std::move(*rows), std::make_shared<const syntax::Qualifiers>(table.qualifiers)};
  if (in_lake) fail(ErrorKind::Catalog, "There is no lake table '{}'", in_lake->home->name);
  statement.catalog().fail_unknown_table(
      {name, offset, table.qualifiers},
      environment.common_tables ? environment.common_tables->names() : std::vector<std::string>{});
}

NamedRows bind_rows(const syntax::Table& table, const Environment& environment) {
  if (const auto* named = std::get_if<syntax::NamedTable>(&table.node))
    return bind_named(*named, table.offset, environment);
  if (const auto* function = std::get_if<syntax::TableFunction>(&table.node)) {
    return {function->call.name, bind_table_function(*function, table.offset, environment)};
  }
  const Nesting::Level level(environment.statement.nesting(), table.offset,
                             std::holds_alternative<syntax::DerivedTable>(table.node) ? 0 : 1);
  if (const auto* pivot = std::get_if<syntax::Pivot>(&table.node))
    return {"unnamed_pivot", bind_pivot(*pivot, table.offset, environment)};
  if (const auto* unpivot = std::get_if<syntax::Unpivot>(&table.node))
    return {"unnamed_pivot", bind_unpivot(*unpivot, table.offset, environment)};
  if (const auto* derived = std::get_if<syntax::DerivedTable>(&table.node)) {
    return {"unnamed_subquery", bind_query(*derived->query, environment)};
  }
  BoundTable joined = bind_table({table.node, {}, table.offset}, environment);
  return {"", {std::move(joined.plan), joined.scope.expand({})}};
}

/// The one column of `range(n) r` is called `r`, and still answers to `range`.
Scope series_scope(const std::string& alias, const PlanColumn& column) {
  Scope scope(alias, {{column.id, column.type, alias}});
  if (!same_name(alias, column.name)) scope.add({alias, column, Scope::Visibility::ByName});
  return scope;
}

}  // namespace

BoundQuery bind_entry(const FoundEntry& found, size_t offset, StatementContext& statement) {
  if (found.lake_rows) return scan_lake_table(found.lake_rows, statement, true);
  const CatalogEntry& entry = *found.entry;
  if (const auto* table = entry.as<TableEntry>()) {
    BoundQuery rows = statement.scan_stored(*table);
    add_generated_columns(found, rows, offset, statement);
    return rows;
  }
  if (const auto* registered = entry.as<RegisteredEntry>())
    return scan_table(registered->table, statement.ids());
  const ViewEntry& view = *entry.as<ViewEntry>();
  BoundQuery rows;
  statement.expanding("view", entry.name, offset, [&] {
    statement.within(found.schema, [&] { rows = bind_query(*view.query, {statement}); });
    rename_columns(rows.columns, view.column_names);
  });
  return rows;
}

Scope scope_of(const BoundQuery& rows, const std::string& table,
               const std::shared_ptr<const syntax::Qualifiers>& qualifiers) {
  Scope scope(table, rows.columns, qualifiers);
  if (rows.implicit) scope.add({table, *rows.implicit, Scope::Visibility::Implicit, qualifiers});
  return scope;
}

PlanPtr make_single_row() {
  auto row = std::make_unique<ValuesNode>();
  row->rows.emplace_back();
  return row;
}

BoundTable bind_table(const syntax::Table& table, const Environment& environment) {
  const syntax::Alias& alias = table.alias;
  if (const auto* join = std::get_if<syntax::Join>(&table.node); join && alias.name.empty()) {
    return bind_join(*join, table.offset, environment);
  }
  if (const auto* sample = std::get_if<syntax::Sample>(&table.node); sample && alias.name.empty()) {
    return locate_errors(table.offset, [&] { return bind_sample(*sample, environment); });
  }
  auto [name, rows, qualifiers] = locate_errors(table.offset, [&] { return bind_rows(table, environment); });
  environment.statement.count(kTableSize + rows.columns.size(), table.offset);
  const auto* function = std::get_if<syntax::TableFunction>(&table.node);
  if (function && is_sequence(*function) && rows.columns.size() == 1 && !alias.name.empty() &&
      alias.columns.empty()) {
    return {std::move(rows.plan), series_scope(alias.name, rows.columns[0])};
  }
  rename_columns(rows.columns, alias.columns);
  return {std::move(rows.plan),
          alias.name.empty() ? scope_of(rows, name, qualifiers) : scope_of(rows, alias.name)};
}

}  // namespace thresher
