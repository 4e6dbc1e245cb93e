#pragma once

#include <span>
#include <vector>

#include "binder/scope.h"
#include "binder/statement_context.h"
#include "plan/nodes.h"

/// The rules that bind queries and tables. They call one another as the grammar's rules do.
namespace thresher {

/// A part of a FROM clause.
struct BoundTable {
  PlanPtr plan;
  Scope scope;
};

// bind_query.cpp

/// The rows of a VALUES query take `value_types`, if these are as many as its columns.
BoundQuery bind_query(const syntax::Query& query, const Environment& around,
                      std::span<const LogicalType> value_types = {});

// bind_select.cpp

BoundQuery bind_select(const syntax::Select& select, std::span<const syntax::OrderTerm> order_by,
                       const Environment& environment);
/// Sorts the result of VALUES or of a set operation.
BoundQuery bind_order(BoundQuery query, std::span<const syntax::OrderTerm> order_by,
                      const Environment& environment);

// bind_set_operation.cpp

BoundQuery bind_set_operation(const syntax::SetOperation& operation, const Environment& environment);

// bind_table.cpp

BoundTable bind_table(const syntax::Table& table, const Environment& environment);
/// One row of no columns.
PlanPtr make_single_row();

// bind_join.cpp

BoundTable bind_join(const syntax::Join& join, size_t offset, const Environment& environment);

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
