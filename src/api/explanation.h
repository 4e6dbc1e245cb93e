#pragma once

#include "api/statement_run.h"

namespace thresher {

// The results of EXPLAIN, as text or as JSON. A `heading` is a line of text above the plan.

Cursor explain_here(const StatementRun& run, const Plan& plan);
Cursor explain_stages(const StatementRun& run, ClusterQuery& query, const std::string& heading = "");
/// For a query that has ended.
Cursor explain_analyzed(const StatementRun& run, const RunningQuery& query,
                        const std::vector<PassTime>& pass_times, const std::string& heading = "");

}  // namespace thresher
