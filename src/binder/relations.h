#pragma once

#include <span>
#include <vector>

#include "binder/scope.h"
#include "binder/statement_context.h"
#include "binder/subquery.h"
#include "plan/nodes.h"

/// The rules that bind queries and tables. They call one another as the grammar's rules do.
namespace thresher {

/// A part of a FROM clause.
struct BoundTable {
  PlanPtr plan;
  Scope scope;
};

// bind_query.cpp

/// The columns that the rows of a VALUES query go to.
struct ValuesTarget {
  std::vector<LogicalType> types;
  /// What the word DEFAULT stands for.
  std::function<ExprPtr(size_t column, size_t offset)> bind_default;
};

/// `target` applies to a VALUES query that has as many columns.
BoundQuery bind_query(const syntax::Query& query, const Environment& around, const ValuesTarget& target = {});

/// The rows of a query that may read the WITH tables around it, but no columns. If they are labels, text that
/// looks like numbers may order them.
BoxedRows run_now(syntax::Query query, const Environment& environment, bool are_labels = false);

// bind_select.cpp
/// `from` stands for the FROM clause.
BoundQuery bind_select(const syntax::Select& select, BoundTable from,
                       std::span<const syntax::OrderTerm> order_by, const Environment& environment);
/// Sorts the result of VALUES or of a set operation.
BoundQuery bind_order(BoundQuery query, std::span<const syntax::OrderTerm> order_by,
                      const Environment& environment);

// bind_set_operation.cpp

BoundQuery bind_set_operation(const syntax::SetOperation& operation, const Environment& environment);

// bind_table.cpp

BoundTable bind_table(const syntax::Table& table, const Environment& environment);
/// The rows of a table, a view or registered data.
BoundQuery bind_entry(const FoundEntry& found, size_t offset, StatementContext& statement);
/// The scope of a table's columns and of its implicit one, if it has one.
Scope scope_of(const BoundQuery& rows, const std::string& table,
               const std::shared_ptr<const syntax::Qualifiers>& qualifiers = nullptr);
/// One row of no columns.
PlanPtr make_single_row();

// table_functions.cpp
BoundQuery bind_table_function(const syntax::TableFunction& function, size_t offset,
                               const Environment& environment);
/// Whether it gives one column of numbers, times or items, which its alias then names.
bool is_sequence(const syntax::TableFunction& function);

// bind_pivot.cpp
BoundQuery bind_pivot(const syntax::Pivot& pivot, size_t offset, const Environment& environment);
BoundQuery bind_unpivot(const syntax::Unpivot& unpivot, size_t offset, const Environment& environment);

// bind_supplied.cpp
BoundQuery bind_supplied(const SuppliedTable& supplied, size_t offset, const Environment& environment);

// bind_sample.cpp
BoundTable bind_sample(const syntax::Sample& sample, const Environment& environment);

// bind_describe.cpp
BoundQuery bind_describe(const syntax::Describe& describe, const Environment& environment);

// system_views.cpp

/// A table of information_schema, or nothing if the name is not one of the built-in views.
std::optional<BoundQuery> bind_system_view(const syntax::NamedTable& table, size_t offset,
                                           StatementContext& statement);
/// Binds a query over the system tables. Its errors name `view` and point at `offset`.
BoundQuery bind_system_query(const std::string& view, std::string_view sql, size_t offset,
                             StatementContext& statement);

// bind_join.cpp

BoundTable bind_join(const syntax::Join& join, size_t offset, const Environment& environment);
/// Joins inputs that are bound already, on conditions that may have subqueries.
PlanPtr join_on(JoinKind kind, PlanPtr left, PlanPtr right, ExprList conditions,
                std::vector<Subquery> subqueries, StatementContext& statement);

inline std::shared_ptr<const syntax::Qualifiers> qualifiers_of(const SchemaRef& schema) {
  return std::make_shared<const syntax::Qualifiers>(syntax::Qualifiers{schema.catalog->name(), schema.name});
}

inline ExprPtr make_big_integer(int64_t value) {
  return make_constant(Value::integer(TypeId::BigInt, value));
}

inline std::vector<PlanColumn> columns_defined_by(const std::vector<Definition>& definitions) {
  std::vector<PlanColumn> columns;
  columns.reserve(definitions.size());
  for (const Definition& definition : definitions) columns.push_back(definition.column);
  return columns;
}

}  // namespace thresher
