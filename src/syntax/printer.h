#pragma once

#include <string>

#include "syntax/tree.h"

namespace thresher::syntax {

/// The expression as SQL, in the form that DuckDB gives to the name of a column without an alias.
std::string to_sql(const Expression& expression);
std::string to_sql(const Query& query);

/// An expression without subqueries or windows, as SQL that parses back to the same meaning.
std::string to_exact_sql(const Expression& expression);

/// The name as SQL, in quotes if it needs them.
std::string name_to_sql(std::string_view text);
std::string string_to_sql(std::string_view text);

}  // namespace thresher::syntax
