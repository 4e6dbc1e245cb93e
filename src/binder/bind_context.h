#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "binder/dialect.h"
#include "plan/plan_node.h"

namespace thresher {

class Catalog;
class OpenFiles;

using BoxedRows = std::vector<std::vector<Value>>;

/// By case-folded name. That of `$1`, and of the first `?`, is "1".
using Parameters = std::map<std::string, Value>;

/// What a statement is bound against.
struct BindContext {
  const Catalog& catalog;
  Dialect dialect;
  /// When the statement began, in microseconds since 1970 in UTC.
  int64_t start_time = 0;
  /// Gives the rows of a small query that a plan depends on, such as the columns of a PIVOT.
  std::function<BoxedRows(Plan)> run;
  Parameters parameters;
  OpenFiles& files;
};

}  // namespace thresher
