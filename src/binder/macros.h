#pragma once

#include "binder/expression_binder.h"

namespace thresher {

inline bool is_table_macro(const syntax::Macro& macro) {
  return std::holds_alternative<syntax::QueryPtr>(macro.overloads[0].body);
}

/// The body of the overload that fits the call best, with the call's arguments in place of its parameters. If
/// parameters have types, `binder` tells those of the arguments.
std::variant<syntax::ExpressionPtr, syntax::QueryPtr> expand_macro(const syntax::Macro& macro,
                                                                   const syntax::Call& call,
                                                                   ExpressionBinder& binder,
                                                                   StatementContext& statement);

}  // namespace thresher
