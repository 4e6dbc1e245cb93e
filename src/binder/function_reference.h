#pragma once

#include <vector>

#include "binder/statement_context.h"
#include "functions/function_doc.h"

namespace thresher {

/// Every function that SQL can call: those of the registries, and those that the binder rewrites.
const std::vector<FunctionDoc>& function_reference();
/// The same as the rows of `thresher_functions()`.
BoundQuery bind_function_reference(IdSource& ids);

bool is_built_in_function(const std::string& name);

}  // namespace thresher
