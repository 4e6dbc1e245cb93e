#include "base/error.h"
#include "binder/common_tables.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/windowing.h"
#include "functions/aggregate_function.h"
#include "functions/cast.h"

namespace thresher {
namespace {

/// The rows of VALUES before their columns have types.
struct BoundRows {
  std::vector<std::vector<Operand>> columns;
  /// For each row.
  std::vector<std::vector<Subquery>> subqueries;
  bool has_subqueries = false;
};

BoundRows bind_rows(const syntax::Values& values, const ValuesTarget& target,
                    const Environment& environment) {
  const Scope no_columns;
  ExpressionBinder binder(environment, no_columns, {"VALUES"});
  BoundRows bound;
  bound.columns.resize(values.rows[0].size());
  for (const auto& row : values.rows) {
    if (row.size() != bound.columns.size()) {
      fail_at(row[0]->offset, ErrorKind::Binder, "This row of VALUES has {} columns, but the first has {}",
              row.size(), bound.columns.size());
    }
    for (size_t i = 0; i < row.size(); ++i) {
      const bool is_default = i < target.types.size() && row[i]->as<syntax::Default>();
      bound.columns[i].push_back(is_default ? Operand{target.bind_default(i, row[i]->offset)}
                                            : binder.bind(*row[i]));
    }
    bound.has_subqueries |= !bound.subqueries.emplace_back(binder.take_subqueries()).empty();
  }
  return bound;
}

BoundQuery bind_values(const syntax::Values& values, const ValuesTarget& target,
                       const Environment& environment) {
  const std::vector<LogicalType>& types = target.types;
  BoundRows bound = bind_rows(values, target, environment);
  std::vector<PlanColumn> columns;
  std::vector<ExprList> rows(values.rows.size());
  for (const std::vector<Operand>& operands : bound.columns) {
    const size_t index = columns.size();
    const LogicalType type =
        types.size() == bound.columns.size() ? types[index] : unified_type(operands, "VALUES");
    columns.push_back(environment.statement.ids().column(type, fmt::format("col{}", index)));
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(convert(operands[row].expr, type));
  }

  if (!bound.has_subqueries) {
    auto literal_rows = std::make_unique<ValuesNode>();
    literal_rows->columns = columns;
    literal_rows->rows = std::move(rows);
    return {std::move(literal_rows), std::move(columns)};
  }
  auto all_rows = std::make_unique<UnionNode>();
  all_rows->columns = columns;
  all_rows->branches = std::move(rows);
  for (std::vector<Subquery>& subqueries : bound.subqueries) {
    all_rows->inputs.push_back(
        join_subqueries(make_single_row(), std::move(subqueries), environment.statement));
  }
  return {std::move(all_rows), std::move(columns)};
}

/// Nothing for an absent or NULL count.
std::optional<uint64_t> bind_row_count(const syntax::ExpressionPtr& expression, std::string_view clause,
                                       const Environment& environment) {
  if (!expression) return std::nullopt;
  const Value value = expression->as<syntax::ScalarSubquery>()
                          ? run_now({.body = syntax::Select{.items = {{expression}}}}, environment)[0][0]
                          : bind_constant(*expression, clause, environment);
  if (value.is_null()) return std::nullopt;
  const Int128 count =
      locate_errors(expression->offset, [&] { return cast_value(value, TypeId::BigInt); }).as_integer();
  if (count < 0) fail_at(expression->offset, ErrorKind::Binder, "{} cannot be negative", clause);
  return static_cast<uint64_t>(count);
}

/// The share is of all the rows, whatever the OFFSET, and is rounded down.
PlanPtr limit_to_share(PlanPtr input, const syntax::Query& query, uint64_t skipped,
                       const Environment& environment) {
  const Value given = cast_value(bind_constant(*query.limit, "LIMIT", environment), TypeId::Double);
  const double percent = given.is_null() ? 100 : given.as_double();
  if (!(percent >= 0 && percent <= 100))
    fail_at(query.limit->offset, ErrorKind::OutOfRange, "A LIMIT in percent must be from 0 to 100");
  IdSource& ids = environment.statement.ids();
  const PlanColumn place = ids.column(TypeId::BigInt, "place");
  const PlanColumn total = ids.column(TypeId::BigInt, "total");
  PlanPtr numbered = number_rows(std::move(input), place);
  numbered->as<WindowNode>()->calls.push_back(
      {.column = total, .aggregate = bind_aggregate_function("count", {})});
  const auto number = [](double value) { return make_constant(Value::floating(TypeId::Double, value)); };
  const ExprPtr rank =
      make_call("-", {make_cast(place.reference(), TypeId::Double), number(static_cast<double>(skipped))});
  const ExprPtr wanted =
      make_call("*", {make_cast(total.reference(), TypeId::Double), number(percent / 100)});
  PlanPtr kept = make_filter(std::move(numbered), {make_compare(Comparison::Greater, rank, number(0)),
                                                   make_compare(Comparison::LessEqual, rank, wanted)});
  return make_sort(std::move(kept), {{place.reference()}});
}

PlanPtr bind_limit(PlanPtr input, const syntax::Query& query, const Environment& environment) {
  if (query.limits_share)
    return limit_to_share(std::move(input), query,
                          bind_row_count(query.skip, "OFFSET", environment).value_or(0), environment);
  const std::optional<uint64_t> limit = bind_row_count(query.limit, "LIMIT", environment);
  return make_limit(std::move(input), limit, bind_row_count(query.skip, "OFFSET", environment).value_or(0));
}

BoundQuery bind_body(const syntax::Query& query, const ValuesTarget& target, const Environment& environment) {
  if (const auto* select = std::get_if<syntax::Select>(&query.body)) {
    BoundTable from = select->from ? bind_table(*select->from, environment) : BoundTable{make_single_row()};
    return bind_select(*select, std::move(from), query.order_by, environment);
  }
  const auto* values = std::get_if<syntax::Values>(&query.body);
  const auto* describe = std::get_if<syntax::Describe>(&query.body);
  BoundQuery rows = values     ? bind_values(*values, target, environment)
                    : describe ? bind_describe(*describe, environment)
                               : bind_set_operation(std::get<syntax::SetOperation>(query.body), environment);
  return query.order_by.empty() ? std::move(rows) : bind_order(std::move(rows), query.order_by, environment);
}

}  // namespace

BoundQuery bind_query(const syntax::Query& query, const Environment& around, const ValuesTarget& target) {
  const Nesting::Level level(around.statement.nesting(), query.offset, kQueryNestingCost);
  CommonTables common_tables(query.with, around);
  const Environment environment{around.statement, around.outer,
                                query.with.empty() ? around.common_tables : &common_tables};
  BoundQuery bound = locate_errors(query.offset, [&] { return bind_body(query, target, environment); });
  around.statement.numeric_text().check(*bound.plan);
  bound.plan = bind_limit(std::move(bound.plan), query, environment);
  return bound;
}

BoxedRows run_now(syntax::Query query, const Environment& environment, bool are_labels) {
  syntax::QueryPtr whole = std::make_shared<const syntax::Query>(std::move(query));
  if (environment.common_tables != nullptr) whole = environment.common_tables->enclose(whole);
  const BindContext& context = environment.statement.context();
  StatementContext statement(context);
  if (are_labels) statement.numeric_text().stand_down();
  const Nesting::Level level(statement.nesting(), whole->offset, environment.statement.nesting().depth());

  Plan plan = statement.finish(bind_query(*whole, {statement}));
  environment.statement.count(statement.size(), whole->offset, true);
  return context.run(std::move(plan));
}

}  // namespace thresher
