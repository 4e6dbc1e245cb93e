#pragma once

#include "api/statement_run.h"

namespace thresher {

// The statements that move a whole database. Each reads one snapshot, and has all of its effect or none.

/// Writes a folder with a file for each table, `schema.sql` and `load.sql`.
void run_definition(StatementRun& run, const syntax::ExportDatabase& statement);
/// Runs the two scripts of such a folder.
void run_definition(StatementRun& run, const syntax::ImportDatabase& statement);
void run_definition(StatementRun& run, const syntax::CopyDatabase& statement);

}  // namespace thresher
