#pragma once

#include "api/statement_run.h"

namespace thresher {

// The statements that change the definition of a table that may have rows. They check those against what is
// new, and write no column but one that is added or retyped.

void run_definition(StatementRun& run, const syntax::Alter& alter);
void run_definition(StatementRun& run, const syntax::CreateIndex& create);

}  // namespace thresher
