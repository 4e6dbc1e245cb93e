#include "api/run_write.h"

#include "base/memory_manager.h"
#include "binder/bind_copy.h"
#include "binder/binder.h"
#include "binder/table_changes.h"
#include "catalog/definitions.h"
#include "formats/files/file_writer.h"
#include "plan/explain.h"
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

Cursor outcome(uint64_t rows, Explaining explaining, const RunningQuery& query,
               const std::vector<PassTime>& pass_times) {
  return explaining == Explaining::No ? Cursor::counted(rows)
                                      : Cursor::explained(true, analysis_text(query, pass_times));
}

Cursor write_here(StatementRun& run, OptimizedPlan optimized, const std::shared_ptr<TableWriter>& writer,
                  Explaining explaining) {
  const std::vector<PassTime> pass_times = optimized.pass_times;
  optimized.is_profiled = explaining == Explaining::Analyze;
  optimized.plan.root->as<WriteNode>()->writer = writer;
  const std::shared_ptr<RunningQuery> query = run.launch_here(std::move(optimized));
  query->next(run.host_check());
  return outcome(writer->finish(), explaining, *query, pass_times);
}

/// The cluster computes the rows, and the driver, which has the table, writes them.
Cursor write_from_cluster(StatementRun& run, OptimizedPlan optimized, TableWriter& writer,
                          Explaining explaining) {
  const std::string heading = take_write(optimized.plan)->title() + ", on the driver\n";
  optimized.is_profiled = explaining == Explaining::Analyze;
  const std::shared_ptr<ClusterQuery> query = run.launch_on_cluster(optimized);
  if (explaining == Explaining::Plan) return Cursor::explained(false, heading + query->explain());
  const uint64_t rows = write_result(run, {optimized.plan.fields(), query, run.host_check()}, writer);
  return explaining == Explaining::No
             ? Cursor::counted(rows)
             : Cursor::explained(true, heading + analysis_text(*query, optimized.pass_times));
}

bool has_few_literal_rows(const PlanNode& node) {
  if (const auto* values = node.as<ValuesNode>()) return values->rows.size() <= kBatchCapacity;
  return node.kind == NodeKind::Project && has_few_literal_rows(*node.inputs[0]);
}

/// The writer has a result afterwards, unless the plan is only explained.
Cursor write_table(StatementRun& run, Plan plan, const std::shared_ptr<MemoryTableWriter>& writer,
                   Explaining explaining) {
  OptimizedPlan optimized = run.optimize(std::move(plan));
  if (run.is_for_cluster(optimized.plan))
    return write_from_cluster(run, std::move(optimized), *writer, explaining);
  if (explaining == Explaining::Plan) return Cursor::explained(false, explain_plan(optimized.plan));
  if (explaining == Explaining::Analyze || !has_few_literal_rows(*optimized.plan.root->inputs[0]))
    return write_here(run, std::move(optimized), writer, explaining);
  // Such rows are written sooner than workers wake.
  take_write(optimized.plan);
  std::vector<Field> fields = optimized.plan.fields();
  return Cursor::counted(write_result(
      run, {std::move(fields), run.launch_here(std::move(optimized)), run.host_check()}, *writer));
}

void put_version(StatementRun& run, const FoundEntry& table, TableEntry next) {
  run.catalog().put(table.schema, table.entry->with(std::move(next)));
}

Cursor update_rows(StatementRun& run, const syntax::TargetRows& target,
                   std::span<const syntax::Update::Assignment> assignments, Explaining explaining) {
  // Rows are found by their ids, which only the driver's own scan tells.
  run.files().access().is_distributed = false;
  // Waiting for other writers costs less than doing the work again after each of them.
  if (explaining != Explaining::Plan)
    run.catalog().transaction().take_write_turn(
        find_table_to_write(target.table, run.catalog()).schema.catalog);
  const FoundEntry found = find_table_to_write(target.table, run.catalog());
  const TableEntry& table = *found.entry->as<TableEntry>();
  auto [fields, plan] = plan_update(target, assignments, found, run.context());
  const auto writer = make_update_writer(table.rows, std::move(fields), table.schema->required_flags());
  Cursor result = write_table(run, std::move(plan), writer, explaining);
  if (writer->result()) put_version(run, found, table.rewritten_as(writer->result()));
  return result;
}

Cursor write_files(StatementRun& run, Plan plan, const WriteOptions& options, Explaining explaining) {
  OptimizedPlan optimized = run.optimize(std::move(plan));
  if (!run.files().access().is_distributed) {
    if (explaining == Explaining::Plan) return Cursor::explained(false, explain_plan(optimized.plan));
    return write_here(run, std::move(optimized),
                      std::make_shared<FileWriter>(options, run.files().access().stores()), explaining);
  }
  optimized.is_profiled = explaining == Explaining::Analyze;
  const std::shared_ptr<ClusterQuery> query = run.launch_on_cluster(optimized);
  if (explaining == Explaining::Plan) return Cursor::explained(false, query->explain());
  return outcome(query->write(options, run.host_check()), explaining, *query, optimized.pass_times);
}

MemoryTablePtr make_empty_table(StatementRun& run, std::string name, std::vector<Field> fields) {
  return std::make_shared<const MemoryTable>(std::move(name), std::move(fields),
                                             run.settings().table_storage);
}

}  // namespace

Cursor run_write(StatementRun& run, const syntax::Insert& insert, Explaining explaining) {
  const FoundEntry found = find_table_to_write(insert.table, run.catalog());
  const TableEntry& table = *found.entry->as<TableEntry>();
  const auto writer = make_append_writer(table.rows, table.schema->required_flags());
  Cursor result = write_table(run, plan_insert(insert, found, run.context()), writer, explaining);
  if (writer->result()) put_version(run, found, table.appended_to(writer->result()));
  return result;
}

Cursor run_write(StatementRun& run, const syntax::Update& update, Explaining explaining) {
  return update_rows(run, update.target, update.assignments, explaining);
}

Cursor run_write(StatementRun& run, const syntax::Delete& deletion, Explaining explaining) {
  return update_rows(run, deletion.target, {}, explaining);
}

Cursor run_write(StatementRun& run, const syntax::CreateTableAs& create, Explaining explaining) {
  const NewEntry entry(run.catalog(), syntax::ObjectKind::Table, create.name, create.is_temporary,
                       create.on_conflict);
  if (entry.is_ignored()) {
    return explaining == Explaining::No
               ? Cursor::done()
               : Cursor::explained(explaining == Explaining::Analyze, "Nothing: the name is taken\n");
  }
  Plan rows = plan_stored_rows(*create.query, create.columns, run.context());
  const auto schema = std::make_shared<const TableSchema>(TableSchema::of(rows.fields()));
  const auto writer = make_append_writer(make_empty_table(run, create.name.text, rows.fields()), {});
  Cursor result =
      write_table(run, make_write(std::move(rows), "Create table " + create.name.text), writer, explaining);
  if (writer->result()) entry.create(TableEntry{schema, writer->result()});
  return result;
}

Cursor run_write(StatementRun& run, const syntax::Copy& copy, Explaining explaining) {
  auto [options, plan] = plan_copy(copy, run.context());
  const std::shared_ptr<Store> store = run.files().access().stores().of(options.path);
  // What has gone to a device or a pipe cannot be taken back.
  const bool is_streamed =
      !store->is_remote() &&
      (options.path.starts_with("/dev/") || store->look_up(options.path).kind == FileEntry::Kind::Pipe);
  if (is_streamed) run.files().require_exact_types();
  const auto widen = is_streamed ? nullptr : format_named(options.format).widen_write_options;
  while (true) {
    try {
      return write_files(run, std::move(plan), options, explaining);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::OutOfRange || widen == nullptr || !widen(options)) throw;
    }
    plan = plan_copy(copy, run.context()).plan;
  }
}

MemoryTablePtr store_result(StatementRun& run, Cursor rows, std::string name) {
  const auto writer = make_append_writer(make_empty_table(run, std::move(name), rows.fields()), {});
  write_result(run, std::move(rows), *writer);
  return writer->result();
}

}  // namespace thresher
