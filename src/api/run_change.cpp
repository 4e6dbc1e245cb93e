#include "api/run_change.h"

#include "api/table_change.h"
#include "api/write_rows.h"
#include "binder/bind_copy.h"
#include "binder/constraint_checker.h"
#include "storage/memory_table_writer.h"

namespace thresher {

namespace {

/// Subqueries of RETURNING see the tables as they were, so the next version is put only afterwards.
Cursor conclude(StatementRun& run, const syntax::WriteTarget& target, const FoundEntry& table,
                const EntryPtr& next, std::span<const ChangedRows> changed, bool is_merge, Cursor outcome) {
  if (!target.returning.empty()) {
    Cursor rows = run_to_end(run, run.start(plan_returning(target, table, changed, is_merge, run.context())));
    if (outcome.kind() == Cursor::Kind::Status) outcome = std::move(rows);
  }
  if (next != table.entry) run.catalog().put(table.schema, next);
  return outcome;
}

template <typename Statement>
Cursor change_rows(StatementRun& run, const Statement& statement, Explaining explaining) {
  const syntax::WriteTarget& target = statement.target;
  // Rows are found by their ids, which only the driver's own scan tells.
  run.stay_on_driver();
  // Waiting for other writers costs less than doing the work again after each of them.
  if (explaining != Explaining::Plan)
    run.take_write_turn(find_table_to_write(target.table, run.catalog()).schema.catalog);
  const FoundEntry table = find_table_to_write(target.table, run.catalog());
  TableChange change(run, table, plan_changes(statement, table, run.context()));
  Cursor outcome = change.run(explaining);
  if (explaining == Explaining::Plan) return outcome;
  return conclude(run, target, table, change.result(), change.changed_rows(),
                  std::is_same_v<Statement, syntax::Merge>, std::move(outcome));
}

}  // namespace

Cursor run_write(StatementRun& run, const syntax::Insert& insert, Explaining explaining) {
  if (insert.conflict && insert.conflict->action != syntax::ConflictClause::Action::Nothing)
    return change_rows(run, insert, explaining);
  // The table is here, and a cluster would have to be sent its keys.
  if (insert.conflict) run.stay_on_driver();
  const FoundEntry table = find_table_to_write(insert.target.table, run.catalog());
  auto [plan, settled_keys] = plan_insert(insert, table, run.context());
  const auto writer = make_append_writer(table.rows(), table.table_schema().required_flags());
  Cursor outcome = write_table(run, std::move(plan), writer, explaining);
  if (explaining == Explaining::Plan) return outcome;

  run.stay_on_driver();
  const ChangedRows inserted{RowChange::Insert, writer->appended()};
  const EntryPtr next = inserted.rows->row_count() == 0
                            ? table.entry
                            : table.entry->with(table.entry->as<TableEntry>()->appended_to(writer->result()));
  ConstraintChecker(run.context(), {table.schema, next},
                    run.catalog().transaction().snapshot(table.schema.catalog))
      .check_inserted(inserted.rows, table.rows(), settled_keys);
  return conclude(run, insert.target, table, next, {&inserted, 1}, false, std::move(outcome));
}

Cursor run_write(StatementRun& run, const syntax::Update& update, Explaining explaining) {
  return change_rows(run, update, explaining);
}

Cursor run_write(StatementRun& run, const syntax::Merge& merge, Explaining explaining) {
  return change_rows(run, merge, explaining);
}

Cursor run_write(StatementRun& run, const syntax::CopyFrom& copy, Explaining explaining) {
  return run_write(run, as_insert(copy, find_table_to_write(copy.table, run.catalog()), run.context()),
                   explaining);
}

}  // namespace thresher
