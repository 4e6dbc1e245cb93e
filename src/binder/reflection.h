#pragma once

#include "binder/statement_context.h"
#include "functions/function_doc.h"

namespace thresher {

// The functions that ask about the session or about types, and so are decided when they are bound.

/// Null if the call is of none of them.
ExprPtr bind_reflective_call(const syntax::Call& call, ExpressionBinder& binder,
                             const Environment& environment);
std::vector<FunctionDoc> reflective_function_docs();

}  // namespace thresher
