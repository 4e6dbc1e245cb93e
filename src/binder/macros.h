#pragma once

#include "binder/statement_context.h"
#include "syntax/tree.h"

namespace thresher {

/// The macro's body with the call's arguments in place of its parameters.
std::variant<syntax::ExpressionPtr, syntax::QueryPtr> expand_macro(const syntax::Macro& macro,
                                                                   const syntax::Call& call,
                                                                   StatementContext& statement);

}  // namespace thresher
