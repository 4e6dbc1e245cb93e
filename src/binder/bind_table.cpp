#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "binder/common_tables.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "io/range_source.h"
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

BoundQuery scan(TableSourcePtr source, IdSource& ids) {
  auto node = std::make_unique<ScanNode>();
  for (const Field& field : source->fields()) {
    node->columns.push_back({ids.column(field.type, field.name), node->columns.size()});
  }
  node->source = std::move(source);
  std::vector<PlanColumn> columns = node->output();
  return {std::move(node), std::move(columns)};
}

NamedRows scan_file(const std::string& path, StatementContext& statement) {
  return {std::filesystem::path(path).stem(), scan(statement.open_file(path), statement.ids())};
}

/// A view sees the catalog alone. Its text is not the statement's, so its errors point at its name.
BoundQuery expand_view(const CatalogEntry& view, size_t offset, StatementContext& statement) {
  const StatementContext::Expansion expansion(statement);
  try {
    BoundQuery query = bind_query(*view.query, {statement});
    rename_columns(query.columns, view.column_names);
    return query;
  } catch (const Error& error) {
    constexpr std::string_view kPrefix = "In the view ";
    if (std::string_view(error.what()).starts_with(kPrefix)) throw Error(error.kind(), error.what(), offset);
    fail_at(offset, error.kind(), "{}\"{}\": {}", kPrefix, view.name, error.what());
  }
}

NamedRows bind_named(const std::string& name, size_t offset, const Environment& environment) {
  StatementContext& statement = environment.statement;
  if (environment.common_tables != nullptr) {
    if (auto rows = environment.common_tables->read(name)) return {name, std::move(*rows)};
  }
  if (const auto& entry = statement.find_entry(name)) {
    return {name,
            entry->query ? expand_view(*entry, offset, statement) : scan(entry->source, statement.ids())};
  }
  const std::string extension = fold_case(std::filesystem::path(name).extension().string());
  if (extension == ".parquet") return scan_file(name, statement);
  if (!extension.empty()) {
    fail(ErrorKind::Catalog,
         "There is no table or view named \"{}\". Only Parquet files can be read: by a name that ends in "
         ".parquet, or with read_parquet",
         name);
  }
  auto known = environment.common_tables ? environment.common_tables->names() : std::vector<std::string>{};
  for (std::string& each : statement.catalog().names()) known.push_back(std::move(each));
  fail_unknown_table({name, offset}, known);
}

bool is_series(const syntax::TableFunction& function) {
  return function.name == "range" || function.name == "generate_series";
}

/// Start, stop and step.
ExprList bind_bounds(const syntax::TableFunction& function, ExpressionBinder& binder) {
  if (function.arguments.empty() || function.arguments.size() > 3) {
    fail(ErrorKind::Binder, "{} takes (stop), (start, stop) or (start, stop, step)", function.name);
  }
  ExprList bounds(function.arguments.size() == 1 ? 1 : 0, make_big_integer(0));
  for (const syntax::ExpressionPtr& argument : function.arguments) {
    const ExprPtr bound = binder.bind(*argument).expr;
    if (!bound->type.is_integer() && bound->type.id() != TypeId::Null) {
      fail_at(argument->offset, ErrorKind::Binder, "{} takes integers, not {}", function.name,
              bound->type.to_string());
    }
    bounds.push_back(convert(bound, TypeId::BigInt));
  }
  bounds.resize(3, make_big_integer(1));
  return bounds;
}

/// Constant bounds make a table, which workers can share.
BoundQuery bind_series(const syntax::TableFunction& function, const Environment& environment) {
  const Scope no_columns;
  ExpressionBinder binder(environment, no_columns, {"the arguments of a table function"});
  ExprList bounds = bind_bounds(function, binder);
  const bool inclusive = function.name == "generate_series";
  StatementContext& statement = environment.statement;
  if (std::ranges::all_of(
          bounds, [](auto& bound) { return bound->kind == ExprKind::Constant && !bound->value.is_null(); })) {
    const auto bound = [&](size_t i) { return static_cast<int64_t>(bounds[i]->value.as_integer()); };
    return scan(
        make_range_source(function.name, Progression::between(bound(0), bound(1), bound(2), inclusive)),
        statement.ids());
  }
  const PlanColumn column = statement.ids().column(TypeId::BigInt, function.name);
  PlanPtr row = join_subqueries(make_single_row(), binder.take_subqueries(), statement);
  return {make_series(std::move(row), column, std::move(bounds), inclusive), {column}};
}

NamedRows bind_function(const syntax::TableFunction& function, const Environment& environment) {
  static const std::vector<std::string> names = {"range", "generate_series", "read_parquet", "parquet_scan"};
  if (std::ranges::count(names, function.name) == 0) {
    fail(ErrorKind::Catalog, "There is no table function named \"{}\"{}", function.name,
         suggestion(function.name, names));
  }
  if (is_series(function)) return {function.name, bind_series(function, environment)};
  const Value path =
      function.arguments.size() == 1 ? bind_constant(*function.arguments[0], "a path", environment) : Value();
  if (path.is_null() || path.type().id() != TypeId::Varchar) {
    fail(ErrorKind::Binder, "{} takes the path of one file", function.name);
  }
  return {function.name, scan_file(path.as_string(), environment.statement).rows};
}

NamedRows bind_rows(const syntax::Table& table, const Environment& environment) {
  if (const auto* named = std::get_if<syntax::NamedTable>(&table.node)) {
    return bind_named(named->name, table.offset, environment);
  }
  if (const auto* function = std::get_if<syntax::TableFunction>(&table.node)) {
    return bind_function(*function, environment);
  }
  if (const auto* derived = std::get_if<syntax::DerivedTable>(&table.node)) {
    return {"unnamed_subquery", bind_query(*derived->query, environment)};
  }
  BoundTable joined = bind_join(std::get<syntax::Join>(table.node), table.offset, environment);
  return {"", {std::move(joined.plan), joined.scope.expand({})}};
}

/// The one column of `range(n) r` is called `r`, and still answers to `range`.
Scope series_scope(const std::string& alias, const PlanColumn& column) {
  Scope scope(alias, {{column.id, column.type, alias}});
  if (!same_name(alias, column.name)) scope.add({alias, column, Scope::Visibility::ByName});
  return scope;
}

}  // namespace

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
  auto [name, rows] = locate_errors(table.offset, [&] { return bind_rows(table, environment); });
  environment.statement.count(kTableSize + rows.columns.size(), table.offset);
  const auto* function = std::get_if<syntax::TableFunction>(&table.node);
  if (function && is_series(*function) && !alias.name.empty() && alias.columns.empty()) {
    return {std::move(rows.plan), series_scope(alias.name, rows.columns[0])};
  }
  rename_columns(rows.columns, alias.columns);
  return {std::move(rows.plan), Scope(alias.name.empty() ? name : alias.name, rows.columns)};
}

}  // namespace thresher
