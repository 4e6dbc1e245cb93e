#pragma once

#include "api/explanation.h"
#include "api/statement_run.h"

namespace thresher {

/// What EXPLAIN makes of a statement that has a plan.
enum class Explaining : uint8_t {
  No,
  /// The statement does not run.
  Plan,
  /// It runs, and its profile takes the place of its result.
  Analyze,
};

/// Starts a query in such a way that no guess at its files' types can fail after it has given rows.
Cursor run_query(StatementRun& run, const syntax::Query& query, Explaining explaining);

}  // namespace thresher
