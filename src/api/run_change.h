#pragma once

#include "api/run_query.h"

namespace thresher {

// The statements that change a table's rows. Each runs to its end, and unless it is explained gives the rows
// of its RETURNING or else the number of rows.

Cursor run_write(StatementRun& run, const syntax::Insert& insert, Explaining explaining);
Cursor run_write(StatementRun& run, const syntax::Update& update, Explaining explaining);
Cursor run_write(StatementRun& run, const syntax::Merge& merge, Explaining explaining);
Cursor run_write(StatementRun& run, const syntax::CopyFrom& copy, Explaining explaining);

}  // namespace thresher
