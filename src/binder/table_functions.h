#pragma once

#include <span>
#include <string_view>

#include "binder/statement_context.h"

namespace thresher {

/// A built-in function that stands in FROM. They are listed in table_functions.cpp.
struct TableFunction {
  /// In lower case.
  std::vector<std::string_view> names;
  /// Binds a call. Its arguments may refer to the tables on its left, through `environment.outer`.
  BoundQuery (*bind)(const syntax::TableFunction& function, const Environment& environment);
  /// Whether it gives one column, which the table's alias then names. Such a function serves WITH ORDINALITY
  /// itself.
  bool is_sequence = false;
};

std::span<const TableFunction> table_functions();
/// Those of the built-in table macros too.
std::vector<std::string> table_function_names();

/// Adds a column that numbers the rows from 1.
BoundQuery with_ordinality(BoundQuery rows, IdSource& ids);

}  // namespace thresher
