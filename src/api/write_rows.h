#pragma once

#include "api/run_query.h"

namespace thresher {

class TableWriter;

// Running a plan into a writer. Each gives the number of rows, unless the plan is explained.

/// Computes the rows here or on the cluster. The writer has been finished afterwards, unless the plan is only
/// explained.
Cursor write_table(StatementRun& run, Plan plan, const std::shared_ptr<TableWriter>& writer,
                   Explaining explaining);
/// The same on this machine's workers, for a plan that is to run.
Cursor write_here(StatementRun& run, OptimizedPlan optimized, const std::shared_ptr<TableWriter>& writer,
                  Explaining explaining);

MemoryTablePtr make_empty_table(StatementRun& run, std::string name, std::vector<Field> fields);
/// One for rows that are read once or twice, and so are not worth encoding.
MemoryTablePtr make_scratch_table(StatementRun& run, std::string name, std::vector<Field> fields);
/// Stores the rows that are left in a result as a table that is in no catalog.
MemoryTablePtr store_result(StatementRun& run, Cursor rows, std::string name);
/// The plan that reads all of a table.
Plan plan_scan(StatementRun& run, TablePtr table);
/// Runs a query to its end, so that it has had its effects and raised its errors, and then gives its rows.
Cursor run_to_end(StatementRun& run, Cursor rows);

}  // namespace thresher
