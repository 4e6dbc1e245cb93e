#pragma once

#include "binder/scope.h"
#include "binder/statement_context.h"

namespace thresher {

/// One column of a select list, once its stars are written out.
struct ListedColumn {
  /// Null if it is `column` itself.
  syntax::ExpressionPtr expression;
  PlanColumn column;
  /// Empty if the expression is to name it.
  std::string name;
  bool has_alias = false;
  size_t offset = 0;
};

/// What an item stands for: itself, unless it is a star or has COLUMNS in it.
std::vector<ListedColumn> expand_stars(const syntax::SelectItem& item, const Scope& scope,
                                       const Environment& environment);

/// The same as expressions, for other clauses than the select list.
std::vector<syntax::ExpressionPtr> expand_to_expressions(const syntax::ExpressionPtr& expression,
                                                         const Scope& scope, const Environment& environment);

}  // namespace thresher
