#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "binder/bind_files.h"
#include "binder/common_tables.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"

#include "syntax/names.h"

namespace thresher {
namespace {

/// What a table adds to a statement's size besides its columns: about what planning it costs, in expressions.
constexpr size_t kTableSize = 50;

/// A table's rows, and the name that qualifies its columns unless it has an alias.
struct NamedRows {
  std::string name;
  BoundQuery rows;
};

BoundQuery expand_view(const CatalogEntry& view, size_t offset, StatementContext& statement) {
  BoundQuery query;
  statement.expanding("view", view.name, offset, [&] {
    query = bind_query(*view.query, {statement});
    rename_columns(query.columns, view.column_names);
  });
  return query;
}

NamedRows bind_named(const syntax::NamedTable& table, size_t offset, const Environment& environment) {
  const std::string& name = table.name;
  StatementContext& statement = environment.statement;
  if (environment.common_tables != nullptr) {
    if (auto rows = environment.common_tables->read(name)) return {name, std::move(*rows)};
  }
  if (const auto& entry = statement.find_entry(name)) {
    return {name, entry->query ? expand_view(*entry, offset, statement)
                               : scan_source(entry->source, statement.ids())};
  }
  if (same_name(name, "reject_errors")) return {name, bind_rejected_records(statement)};
  if (seems_path(table)) return {std::filesystem::path(name).stem(), bind_path(name, statement)};
  auto known = environment.common_tables ? environment.common_tables->names() : std::vector<std::string>{};
  for (std::string& each : statement.catalog().names()) known.push_back(std::move(each));
  fail_unknown_table({name, offset}, known);
}

NamedRows bind_rows(const syntax::Table& table, const Environment& environment) {
  if (const auto* named = std::get_if<syntax::NamedTable>(&table.node)) {
    if (named->supplied) return {named->name, bind_supplied(*named, table.offset, environment)};
    return named->schema.empty() ? bind_named(*named, table.offset, environment)
                                 : NamedRows{named->name, bind_system_table(*named, environment)};
  }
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

BoundQuery scan_source(TableSourcePtr source, IdSource& ids) {
  auto node = std::make_unique<ScanNode>();
  for (const Field& field : source->fields())
    node->columns.push_back({ids.column(field.type, field.name), node->columns.size()});
  node->source = std::move(source);
  std::vector<PlanColumn> columns = node->output();
  return {std::move(node), std::move(columns)};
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
  auto [name, rows] = locate_errors(table.offset, [&] { return bind_rows(table, environment); });
  environment.statement.count(kTableSize + rows.columns.size(), table.offset);
  const auto* function = std::get_if<syntax::TableFunction>(&table.node);
  if (function && is_sequence(*function) && rows.columns.size() == 1 && !alias.name.empty() &&
      alias.columns.empty()) {
    return {std::move(rows.plan), series_scope(alias.name, rows.columns[0])};
  }
  rename_columns(rows.columns, alias.columns);
  return {std::move(rows.plan), Scope(alias.name.empty() ? name : alias.name, rows.columns)};
}

}  // namespace thresher
