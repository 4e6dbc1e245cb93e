#include "binder/change_builder.h"
#include "binder/descriptions.h"
#include "binder/table_expressions.h"

namespace thresher {

namespace {

/// The changed rows one after another, with their table's columns and then their `merge_action`.
BoundQuery all_changed_rows(const TableSchema& schema, std::span<const ChangedRows> changed, IdSource& ids) {
  constexpr std::array kActions{"INSERT", "UPDATE", "DELETE"};
  std::vector<Field> fields = schema.fields();
  fields.push_back({"merge_action", TypeId::Varchar});
  BoundQuery none = constant_rows(fields, {}, ids);
  if (changed.empty()) return none;
  auto all = std::make_unique<UnionNode>();
  all->columns = none.columns;
  for (const auto& [change, rows] : changed) {
    BoundQuery scan = scan_table(rows, ids);
    ExprList& values = all->branches.emplace_back();
    auto next = scan.columns.begin();
    for (const TableSchema::Column& column : schema.columns) {
      const bool is_there = next != scan.columns.end() && next->name == column.name;
      values.push_back(is_there ? next++->reference() : make_constant(Value(column.type)));
    }
    values.push_back(make_constant(Value::string(kActions.at(static_cast<size_t>(change)))));
    all->inputs.push_back(std::move(scan.plan));
  }
  return {std::move(all), std::move(none.columns)};
}

}  // namespace

Plan plan_returning(const syntax::WriteTarget& target, const FoundEntry& table,
                    std::span<const ChangedRows> changed, bool is_merge, const BindContext& context) {
  StatementContext statement(context);
  CommonTables common_tables(target.with, {statement});
  BoundQuery rows = all_changed_rows(table.table_schema(), changed, statement.ids());
  const PlanColumn action = rows.columns.back();
  rows.columns.pop_back();
  add_generated_columns(table, rows, target.table.offset, statement);
  Scope scope = target_scope(target, table, rows);
  if (is_merge && scope.find({"", action.name}) == nullptr)
    scope.add({"", action, Scope::Visibility::ByName});
  return statement.finish(bind_select({.items = target.returning}, {std::move(rows.plan), std::move(scope)},
                                      {}, {statement, nullptr, &common_tables}));
}

}  // namespace thresher
