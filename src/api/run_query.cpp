#include "api/run_query.h"

#include "api/write_rows.h"
#include "binder/binder.h"

namespace thresher {

namespace {

Cursor explain_query(StatementRun& run, OptimizedPlan optimized, Explaining explaining) {
  if (explaining == Explaining::Plan) {
    return run.is_for_cluster(optimized.plan) ? explain_stages(run, *run.launch_on_cluster(optimized))
                                              : explain_here(run, optimized.plan);
  }
  const std::vector<PassTime> pass_times = optimized.pass_times;
  optimized.is_profiled = true;
  const std::shared_ptr<RunningQuery> query = run.launch(std::move(optimized));
  discard(Cursor({}, query, run.host_check()));
  return explain_analyzed(run, *query, pass_times);
}

}  // namespace

Cursor run_query(StatementRun& run, const syntax::Query& query, Explaining explaining) {
  // A result of no more rows is waited for, so that a wrong guess can still be taken back.
  constexpr size_t kRowsHeldBack = 100'000;
  OptimizedPlan optimized = run.optimize(plan_query(query, run.context()));
  if (explaining != Explaining::No) return explain_query(run, std::move(optimized), explaining);

  OpenFiles& files = run.files();
  std::vector<Field> fields = optimized.plan.fields();
  if (files.has_unread_guess() && run.is_for_cluster(optimized.plan)) {
    // Exact types would have the driver read the files. The object store can hold a result of any size.
    const std::shared_ptr<ClusterQuery> running = run.launch_on_cluster(optimized);
    running->run_to_end(run.host_check());
    return {std::move(fields), running, run.host_check()};
  }
  Cursor rows(std::move(fields), run.launch(std::move(optimized)), run.host_check());
  if (run.context().sequences.is_started()) rows = run_to_end(run, std::move(rows));
  if (!files.has_unread_guess()) return rows;
  rows.prefetch(kRowsHeldBack);
  // A LIMIT ends a query before it has seen the rows that could change its types.
  if (rows.is_running() ? files.has_unread_guess() : files.is_worth_inferring_exactly())
    files.require_exact_types();
  return rows;
}

}  // namespace thresher
