#pragma once

#include "api/run_query.h"

namespace thresher {

// The statements that write a new table or files. Each runs to its end, and gives the number of rows unless
// it is explained.

Cursor run_write(StatementRun& run, const syntax::CreateTableAs& create, Explaining explaining);
Cursor run_write(StatementRun& run, const syntax::Copy& copy, Explaining explaining);

}  // namespace thresher
