#include "binder/table_expressions.h"

#include <algorithm>

#include "base/error.h"
#include "binder/expression_binder.h"

namespace thresher {

namespace {

void within_table(const FoundEntry& table, size_t offset, StatementContext& statement,
                  const std::function<void()>& bind) {
  statement.expanding("table", table.entry->name, offset, [&] { statement.within(table.schema, bind); });
}

}  // namespace

ExprPtr bind_over_columns(const syntax::Expression& expression, const std::vector<PlanColumn>& columns,
                          std::string_view clause, StatementContext& statement) {
  const Scope scope("", columns);
  ExpressionBinder binder({statement}, scope, {clause});
  ExprPtr expr = binder.bind(expression).expr;
  if (!binder.take_subqueries().empty())
    fail_at(expression.offset, ErrorKind::Binder, "There can be no subquery in {}", clause);
  return expr;
}

ExprPtr bind_stored(const FoundEntry& table, const syntax::Expression& expression,
                    const std::vector<PlanColumn>& columns, size_t offset, StatementContext& statement) {
  ExprPtr expr;
  within_table(table, offset, statement,
               [&] { expr = bind_over_columns(expression, columns, "a table's definition", statement); });
  return expr;
}

ExprPtr bind_default(const FoundEntry& table, size_t field, size_t offset, StatementContext& statement) {
  const TableSchema::Column& column = table.table_schema().columns[field];
  if (!column.default_value) return make_constant(Value(column.type));
  ExprPtr expr;
  statement.expanding("default of", column.name, offset, [&] {
    statement.within(table.schema, [&] {
      expr = convert(bind_over_columns(*column.default_value, {}, "a DEFAULT", statement), column.type);
    });
  });
  return expr;
}

bool add_generated_columns(const TableSchema& schema, BoundQuery& rows, StatementContext& statement) {
  const auto place_of = [&](size_t field) {
    return std::ranges::find(rows.columns, schema.columns[field].name, &PlanColumn::name);
  };
  std::set<size_t> pending;
  for (size_t field = 0; field < schema.columns.size(); ++field) {
    if (schema.columns[field].generated) pending.insert(field);
  }
  const auto is_there = [&](size_t field) {
    return !pending.contains(field) && place_of(field) != rows.columns.end();
  };
  bool may_fail = false;
  // Each round computes those whose inputs the rounds before have given.
  while (true) {
    std::vector<size_t> ready;
    std::vector<Definition> definitions;
    for (const size_t field : pending) {
      const TableSchema::Column& column = schema.columns[field];
      if (!std::ranges::all_of(schema.columns_in(column.generated), is_there)) continue;
      const ExprPtr value =
          bind_over_columns(*column.generated, rows.columns, "a generated column", statement);
      const LogicalType type = column.type.id() == TypeId::Null ? value->type.plain() : column.type;
      ready.push_back(field);
      definitions.push_back({statement.ids().column(type, column.name),
                             locate_errors(column.generated->offset, [&] { return convert(value, type); })});
      may_fail |= can_fail(*definitions.back().expr);
    }
    if (ready.empty()) return may_fail;
    for (size_t i = 0; i < ready.size(); ++i) {
      const auto place = place_of(ready[i]);
      (place != rows.columns.end() ? *place : rows.columns.emplace_back()) = definitions[i].column;
      pending.erase(ready[i]);
    }
    statement.deepen(0);
    rows.plan = make_project(std::move(rows.plan), std::move(definitions));
  }
}

bool add_generated_columns(const FoundEntry& table, BoundQuery& rows, size_t offset,
                           StatementContext& statement) {
  const TableSchema& schema = table.table_schema();
  bool may_fail = false;
  if (std::ranges::any_of(schema.columns, [](const auto& column) { return column.generated != nullptr; }))
    within_table(table, offset, statement,
                 [&] { may_fail = add_generated_columns(schema, rows, statement); });
  return may_fail;
}

}  // namespace thresher
