#include "api/run_write.h"

#include "api/write_rows.h"
#include "binder/bind_copy.h"
#include "binder/binder.h"
#include "catalog/definitions.h"
#include "formats/files/file_writer.h"
#include "storage/memory_table_writer.h"

namespace thresher {

namespace {

Cursor with_paths(Cursor count, const std::vector<std::string>& paths) {
  std::vector<Value> values;
  for (const std::string& path : paths) values.push_back(Value::string(path));
  const Value files = Value::nested(LogicalType::list(TypeId::Varchar), std::move(values));
  return {Cursor::Kind::Rows,
          {count.fields()[0], {"Files", files.type()}},
          {boxed(std::move(count))[0][0], files}};
}

Cursor write_files(StatementRun& run, Plan plan, const WriteOptions& options, Explaining explaining) {
  if (options.needs_one_writer()) run.stay_on_driver();
  OptimizedPlan optimized = run.optimize(std::move(plan));
  if (!run.files().access().is_distributed) {
    if (explaining == Explaining::Plan) return explain_here(run, optimized.plan);
    const auto writer = std::make_shared<FileWriter>(options, run.files().access().stores());
    Cursor outcome = write_here(run, std::move(optimized), writer, explaining);
    const bool lists_files = options.returns_files && explaining == Explaining::No;
    return lists_files ? with_paths(std::move(outcome), writer->written_paths()) : std::move(outcome);
  }
  optimized.is_profiled = explaining == Explaining::Analyze;
  const std::shared_ptr<ClusterQuery> query = run.launch_on_cluster(optimized);
  if (explaining == Explaining::Plan) return explain_stages(run, *query);
  const uint64_t rows = query->write(options, run.host_check()).count;
  return explaining == Explaining::No ? Cursor::counted(rows)
                                      : explain_analyzed(run, *query, optimized.pass_times);
}

}  // namespace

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

}  // namespace thresher
