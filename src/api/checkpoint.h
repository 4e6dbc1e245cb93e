#pragma once

#include "api/statement_run.h"

namespace thresher {

/// Applies the deletions and patches of a database's tables, merges their small row groups, and then shortens
/// its file, if it has one. An empty name stands for the current database. It needs a run of its own, outside
/// any transaction.
void run_checkpoint(StatementRun& run, const std::string& database);

}  // namespace thresher
