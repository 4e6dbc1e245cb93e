#pragma once

#include <string>

#include "syntax/tree.h"

namespace thresher::syntax {

/// The expression as SQL, in the form that DuckDB gives to the name of a column without an alias.
std::string to_sql(const Expression& expression);
std::string to_sql(const Query& query);

}  // namespace thresher::syntax
