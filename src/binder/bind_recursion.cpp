#include "base/error.h"
#include "base/names.h"
#include "binder/coercion.h"
#include "binder/common_tables.h"
#include "binder/relations.h"

namespace thresher {

/// The union's last input is the step, and the others are the start, whose types the columns take.
BoundQuery CommonTables::bind_recursion(size_t index, const Environment& environment) {
  const syntax::Query& query = *tables_[index].query;
  StatementContext& statement = environment.statement;
  // Most tables under WITH RECURSIVE do not name themselves, and only the binding of their step tells.
  CommonTables own(query.with, environment);
  const Environment inner{statement, environment.outer, &own};
  syntax::SetOperation first = std::get<syntax::SetOperation>(query.body);
  const syntax::QueryPtr last = first.inputs.back();
  first.inputs.pop_back();
  BoundQuery start =
      first.inputs.size() == 1 ? bind_query(*first.inputs[0], inner) : bind_set_operation(first, inner);
  rename_columns(start.columns, tables_[index].alias.columns);

  auto recursion = std::make_unique<RecursionNode>();
  LastRound round{index, statement.ids().next()};
  for (const PlanColumn& column : start.columns) {
    const LogicalType type = column.type.id() == TypeId::Null ? TypeId::Integer : column.type.plain();
    recursion->columns.push_back(statement.ids().column(type, column.name));
    recursion->originals.push_back(round.columns.emplace_back(statement.ids().column(type, column.name)).id);
  }
  for (const auto& [name, offset] : tables_[index].key) {
    const auto column = std::ranges::find_if(
        start.columns, [&](const PlanColumn& each) { return same_name(each.name, name); });
    if (column == start.columns.end())
      fail_at(offset, ErrorKind::Binder, "USING KEY names \"{}\", which is not a column", name);
    recursion->key.push_back(column - start.columns.begin());
  }
  round.is_keyed = !recursion->key.empty();
  if (round.is_keyed) {
    recursion->columns.push_back(statement.ids().column(TypeId::Boolean, "recurring"));
    recursion->originals.push_back(
        round.columns.emplace_back(statement.ids().column(TypeId::Boolean, "recurring")).id);
  }
  last_round_ = &round;
  BoundQuery step = bind_query(*last, inner);
  last_round_ = nullptr;
  if (!round.is_read) {
    const StatementContext::Expansion again(statement);
    return bind_query(query, environment);
  }

  if (!query.order_by.empty() || query.limit || query.skip)
    fail_at(query.offset, ErrorKind::Binder, "A recursive query cannot have ORDER BY, LIMIT or OFFSET");
  if (step.columns.size() != start.columns.size()) {
    fail_at(last->offset, ErrorKind::Binder,
            "This side of the set operation has {} columns, but the first has {}", step.columns.size(),
            start.columns.size());
  }
  recursion->subplan = round.subplan;
  recursion->distinct = !first.keeps_duplicates;
  for (BoundQuery* input : {&start, &step}) {
    recursion->inputs.push_back(std::move(input->plan));
    ExprList& values = recursion->branches.emplace_back();
    for (const PlanColumn& column : input->columns)
      values.push_back(convert(column.reference(), recursion->columns[values.size()].type));
    if (round.is_keyed) values.push_back(make_boolean(false));
  }
  if (round.is_recurring_read) recursion->recurring_flag = start.columns.size();
  std::vector<PlanColumn> columns = recursion->columns;
  columns.resize(start.columns.size());
  return {std::move(recursion), std::move(columns)};
}

}  // namespace thresher
