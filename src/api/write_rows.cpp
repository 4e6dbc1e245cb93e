#include "api/write_rows.h"

#include "base/memory_manager.h"
#include "binder/statement_context.h"
#include "storage/memory_table_writer.h"

namespace thresher {

namespace {

/// Hands a result to a writer on this thread, and each piece to all workers.
uint64_t write_result(StatementRun& run, Cursor rows, TableWriter& writer) {
  const size_t piece_bytes = MemoryBudget::current()->manager().limit() / 32;
  for (bool has_more = true; has_more;) {
    const std::optional<Batch> batch = rows.next();
    has_more = batch.has_value();
    has_more ? writer.push(*batch, piece_bytes) : writer.end();
    while (const std::optional<TableWriter::Piece> piece = writer.take_piece())
      run.parallel_for(piece->size(), [&](size_t task) { (*piece)[task](nullptr); });
  }
  return writer.finish();
}

/// The cluster computes the rows, and the driver, which has the table, writes them.
Cursor write_from_cluster(StatementRun& run, OptimizedPlan optimized, TableWriter& writer,
                          Explaining explaining) {
  const std::string heading = take_write(optimized.plan)->title() + ", on the driver\n";
  optimized.is_profiled = explaining == Explaining::Analyze;
  const std::shared_ptr<ClusterQuery> query = run.launch_on_cluster(optimized);
  if (explaining == Explaining::Plan) return explain_stages(run, *query, heading);
  const uint64_t rows = write_result(run, {optimized.plan.fields(), query, run.host_check()}, writer);
  return explaining == Explaining::No ? Cursor::counted(rows)
                                      : explain_analyzed(run, *query, optimized.pass_times, heading);
}

bool has_few_literal_rows(const PlanNode& node) {
  if (const auto* values = node.as<ValuesNode>()) return values->rows.size() <= kBatchCapacity;
  return node.kind == NodeKind::Project && has_few_literal_rows(*node.inputs[0]);
}

}  // namespace

Cursor write_here(StatementRun& run, OptimizedPlan optimized, const std::shared_ptr<TableWriter>& writer,
                  Explaining explaining) {
  const std::vector<PassTime> pass_times = optimized.pass_times;
  optimized.is_profiled = explaining == Explaining::Analyze;
  optimized.plan.root->as<WriteNode>()->writer = writer;
  const std::shared_ptr<RunningQuery> query = run.launch_here(std::move(optimized));
  query->next(run.host_check());
  const uint64_t rows = writer->finish();
  return explaining == Explaining::No ? Cursor::counted(rows) : explain_analyzed(run, *query, pass_times);
}

Cursor write_table(StatementRun& run, Plan plan, const std::shared_ptr<TableWriter>& writer,
                   Explaining explaining) {
  OptimizedPlan optimized = run.optimize(std::move(plan));
  if (run.is_for_cluster(optimized.plan))
    return write_from_cluster(run, std::move(optimized), *writer, explaining);
  if (explaining == Explaining::Plan) return explain_here(run, optimized.plan);
  if (explaining == Explaining::Analyze || !has_few_literal_rows(*optimized.plan.root->inputs[0]))
    return write_here(run, std::move(optimized), writer, explaining);
  // Such rows are written sooner than workers wake.
  take_write(optimized.plan);
  std::vector<Field> fields = optimized.plan.fields();
  return Cursor::counted(write_result(
      run, {std::move(fields), run.launch_here(std::move(optimized)), run.host_check()}, *writer));
}

MemoryTablePtr make_empty_table(StatementRun& run, std::string name, std::vector<Field> fields) {
  return std::make_shared<const MemoryTable>(std::move(name), std::move(fields),
                                             run.settings().table_storage);
}

MemoryTablePtr store_result(StatementRun& run, Cursor rows, std::string name) {
  const auto writer = make_append_writer(make_empty_table(run, std::move(name), rows.fields()), {});
  write_result(run, std::move(rows), *writer);
  return writer->result();
}

MemoryTablePtr make_scratch_table(StatementRun& run, std::string name, std::vector<Field> fields) {
  TableStorage storage = run.settings().table_storage;
  storage.encoding = EncodingChoice::None;
  return std::make_shared<const MemoryTable>(std::move(name), std::move(fields), std::move(storage));
}

Plan plan_scan(StatementRun& run, TablePtr table) {
  StatementContext statement(run.context());
  return statement.finish(scan_table(std::move(table), statement.ids()));
}

Cursor run_to_end(StatementRun& run, Cursor rows) {
  // Most such results are a few rows, which need no table.
  rows.prefetch(kBatchCapacity);
  rows.raise_if_failed();
  if (!rows.is_running()) return rows;
  return run.start(plan_scan(run, store_result(run, std::move(rows), "result")));
}

}  // namespace thresher
