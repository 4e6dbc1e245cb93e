#pragma once

#include "functions/function_doc.h"
#include "syntax/tree.h"

namespace thresher {

// The functions and table functions that are defined in SQL. A user's macro of the same name hides one.

/// By lower-case name. Null if there is none.
const syntax::Macro* find_built_in_macro(const std::string& name);
/// Of those that give a value.
std::vector<FunctionDoc> built_in_macro_docs();
std::vector<std::string> built_in_table_macro_names();

}  // namespace thresher
