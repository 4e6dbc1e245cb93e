#pragma once

#include <functional>

#include "syntax/statements.h"

namespace thresher::syntax {

/// Gives an expression's replacement, or null to keep it and look at its parts.
using Rewrite = std::function<ExpressionPtr(const ExpressionPtr&)>;

/// A copy with replacements, looked for from the top down, in subqueries too.
ExpressionPtr rewrite(const ExpressionPtr& expression, const Rewrite& replace);
QueryPtr rewrite(const QueryPtr& query, const Rewrite& replace);

/// The same for a statement, but the parts of a replacement are looked at too. `change` is shown the copy of
/// each named table.
Statement rewrite(Statement statement, const Rewrite& replace,
                  const std::function<void(NamedTable&)>& change);

/// Shows `visit` each table in a FROM clause of the statement, at any depth.
void for_each_table(Statement statement, const std::function<void(const Table&)>& visit);

/// The same as `rewrite` for the parts of an expression, but not itself.
ExpressionPtr rewrite_parts(const Expression& expression, const Rewrite& replace);

/// A copy in which `replace` has been applied to each name that is not a parameter of a lambda around it.
ExpressionPtr rewrite_names(const ExpressionPtr& expression,
                            const std::function<ColumnName(const ColumnName&)>& replace);

/// Shows `visit` the expression and its parts, outside of subqueries. Where it returns false, the parts are
/// left out.
void walk(const ExpressionPtr& expression, const std::function<bool(const ExpressionPtr&)>& visit);

}  // namespace thresher::syntax
