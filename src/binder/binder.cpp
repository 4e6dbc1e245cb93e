#include "binder/binder.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "base/error.h"
#include "binder/relations.h"
#include "binder/type_names.h"
#include "syntax/names.h"

namespace thresher {
namespace {

/// For each column that the statement supplies, its place among the table's fields.
std::vector<size_t> insert_targets(const syntax::Insert& insert, const std::vector<Field>& fields) {
  std::vector<size_t> targets(insert.columns.empty() ? fields.size() : 0);
  std::iota(targets.begin(), targets.end(), size_t{0});
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  for (const syntax::Identifier& column : insert.columns) {
    const auto found = std::ranges::find_if(names, [&](auto& name) { return same_name(name, column.text); });
    if (found == names.end()) {
      fail_at(column.offset, ErrorKind::Binder, "Table \"{}\" has no column named \"{}\"{}",
              insert.table.text, column.text, suggestion(column.text, names));
    }
    const size_t target = found - names.begin();
    if (std::ranges::count(targets, target) > 0) {
      fail_at(column.offset, ErrorKind::Binder, "Column \"{}\" is listed twice", column.text);
    }
    targets.push_back(target);
  }
  return targets;
}

}  // namespace

Plan plan_query(const syntax::Query& query, const Catalog& catalog) {
  StatementContext statement(catalog);
  return statement.finish(bind_query(query, {statement}));
}

Plan plan_create(const syntax::CreateFromQuery& create, const Catalog& catalog) {
  StatementContext statement(catalog);
  BoundQuery rows = bind_query(*create.query, {statement});
  rename_columns(rows.columns, create.columns);
  // A table has no Arrow forms, since rows that are inserted later may not fit them.
  std::vector<Definition> definitions;
  for (PlanColumn& column : rows.columns) {
    const ExprPtr value = make_cast(column.reference(), column.type.plain());
    column = statement.ids().column(value->type, column.name);
    definitions.push_back({column, value});
  }
  rows.plan = make_project(std::move(rows.plan), std::move(definitions));
  return statement.finish(std::move(rows));
}

Plan plan_insert(const syntax::Insert& insert, const std::vector<Field>& fields, const Catalog& catalog) {
  const std::vector<size_t> targets = insert_targets(insert, fields);
  std::vector<LogicalType> types;
  for (const size_t target : targets) types.push_back(fields[target].type);

  StatementContext statement(catalog);
  BoundQuery rows = bind_query(*insert.query, {statement}, types);
  if (rows.columns.size() != targets.size()) {
    fail_at(insert.query->offset, ErrorKind::Binder, "INSERT INTO \"{}\" needs {} columns, but is given {}",
            insert.table.text, targets.size(), rows.columns.size());
  }
  std::vector<Definition> definitions;
  for (const Field& field : fields) {
    definitions.push_back({statement.ids().column(field.type, field.name), make_constant(Value(field.type))});
  }
  for (size_t i = 0; i < targets.size(); ++i) {
    definitions[targets[i]].expr =
        locate_errors(insert.query->offset, [&] { return make_cast(rows.columns[i].reference(), types[i]); });
  }
  rows.columns = columns_defined_by(definitions);
  rows.plan = make_project(std::move(rows.plan), std::move(definitions));
  return statement.finish(std::move(rows));
}

std::vector<Field> bind_fields(const std::vector<syntax::ColumnDefinition>& columns) {
  std::vector<Field> fields;
  std::set<std::string> names;
  for (const auto& [name, type] : columns) {
    if (!names.insert(fold_case(name.text)).second) {
      fail_at(name.offset, ErrorKind::Catalog, "Column \"{}\" is defined twice", name.text);
    }
    fields.push_back({name.text, bind_type(type)});
  }
  return fields;
}

}  // namespace thresher
