#include "binder/binder.h"

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/type_names.h"

namespace thresher {

Plan plan_query(const syntax::Query& query, const BindContext& context) {
  StatementContext statement(context);
  return statement.finish(bind_query(query, {statement}));
}

Plan plan_stored_rows(const syntax::Query& query, const std::vector<syntax::Identifier>& names,
                      const BindContext& context) {
  StatementContext statement(context);
  BoundQuery rows = bind_query(query, {statement});
  rename_columns(rows.columns, names);
  // A table has no Arrow forms, since rows that are inserted later may not fit them.
  std::vector<Definition> definitions;
  for (PlanColumn& column : rows.columns) {
    const ExprPtr value = make_cast(column.reference(), column.type.without_arrow_forms());
    column = statement.ids().column(value->type, column.name);
    definitions.push_back({column, value});
  }
  rows.plan = make_project(std::move(rows.plan), std::move(definitions));
  return statement.finish(std::move(rows));
}

LogicalType bind_definition(const syntax::CreateType& create, const BindContext& context) {
  if (const auto* name = std::get_if<syntax::TypeName>(&create.definition))
    return bind_type(*name, context.catalog);
  const syntax::Query& query = *std::get<syntax::QueryPtr>(create.definition);
  Plan plan = plan_query(query, context);
  if (plan.result.size() != 1 || plan.result[0].type.id() != TypeId::Varchar)
    fail_at(query.offset, ErrorKind::Binder,
            "The query that gives an ENUM its labels must have one VARCHAR column");
  std::vector<std::string> labels;
  std::set<std::string> seen;
  for (const std::vector<Value>& row : context.run(std::move(plan))) {
    if (!row[0].is_null() && seen.insert(row[0].as_string()).second) labels.push_back(row[0].as_string());
  }
  return LogicalType::enumeration(std::move(labels));
}

Parameters bind_arguments(const syntax::Execute& execute, const BindContext& context) {
  StatementContext statement(context);
  Parameters values;
  for (const auto& [argument, name] : execute.arguments) {
    if (!values.emplace(name, bind_constant(*argument, "the arguments of EXECUTE", {statement})).second)
      fail_at(argument->offset, ErrorKind::Binder, "The parameter ${} is given twice", name);
  }
  return values;
}

}  // namespace thresher
