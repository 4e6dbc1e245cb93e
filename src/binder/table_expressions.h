#pragma once

#include "binder/statement_context.h"

namespace thresher {

// The expressions of a table's definition: defaults, generated columns, checks and the keys of indexes.

/// Binds one that the statement spells out, over columns that it finds by their names. It may have no
/// subquery.
ExprPtr bind_over_columns(const syntax::Expression& expression, const std::vector<PlanColumn>& columns,
                          std::string_view clause, StatementContext& statement);
/// The same for one that is stored. It looks up other names in the table's schema first, and its errors name
/// the table and point at `offset`.
ExprPtr bind_stored(const FoundEntry& table, const syntax::Expression& expression,
                    const std::vector<PlanColumn>& columns, size_t offset, StatementContext& statement);

/// The value of a column that a write gives none.
ExprPtr bind_default(const FoundEntry& table, size_t field, size_t offset, StatementContext& statement);

/// Computes each generated column that `rows` has the inputs of, in place of any column of its name. One
/// whose type is NULL keeps that of its expression. Returns whether some row could make one fail.
bool add_generated_columns(const TableSchema& schema, BoundQuery& rows, StatementContext& statement);
/// The same for a table that is stored.
bool add_generated_columns(const FoundEntry& table, BoundQuery& rows, size_t offset,
                           StatementContext& statement);

}  // namespace thresher
