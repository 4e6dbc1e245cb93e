#include "api/table_change.h"

#include "api/write_rows.h"
#include "binder/constraint_checker.h"
#include "storage/memory_table_writer.h"

namespace thresher {

namespace {

std::vector<size_t> channels_of(const std::vector<size_t>& fields, const std::map<size_t, size_t>& channels) {
  std::vector<size_t> chosen;
  for (const size_t field : fields) chosen.push_back(channels.at(field));
  return chosen;
}

}  // namespace

TableChange::TableChange(StatementRun& run, FoundEntry table, ChangePlan plan)
    : run_(run),
      table_(std::move(table)),
      plan_(std::move(plan)),
      splitter_(std::make_shared<ChangeSplitter>(plan_.layout)) {
  using enum RowChange;
  const ChangeLayout& layout = plan_.layout;
  const MemoryTablePtr& rows = table_.rows();
  const std::vector<bool> is_required = table_.table_schema().required_flags();
  if (layout.changes.contains(Update)) {
    std::vector<size_t> channels = channels_of(layout.set_fields, layout.new_values);
    channels.push_back(layout.row_id);
    update_ =
        add_route(Update, std::move(channels), make_update_writer(rows, layout.set_fields, is_required));
  }
  if (layout.changes.contains(Delete)) {
    deletion_ = add_route(
        Delete, {layout.row_id},
        update_ ? make_scratch_writer({{"rowid", TypeId::BigInt}}) : make_update_writer(rows, {}, {}));
  }
  if (layout.changes.contains(Insert)) {
    std::vector<size_t> channels;
    for (const auto& [field, channel] : layout.new_values) channels.push_back(channel);
    append_ = add_route(Insert, std::move(channels), make_append_writer(rows, is_required));
  }
  updated_ = set_aside(Update, layout.updated_fields, layout.new_values);
  replaced_ = set_aside(Update, layout.replaced_fields, layout.old_values);
  deleted_ = set_aside(Delete, layout.deleted_fields, layout.old_values);
}

TableChange::Writer TableChange::add_route(RowChange change, std::vector<size_t> channels, Writer writer) {
  splitter_->add_route(change, std::move(channels), writer);
  return writer;
}

TableChange::Writer TableChange::set_aside(RowChange change, const std::vector<size_t>& fields,
                                           const std::map<size_t, size_t>& channels) {
  if (fields.empty()) return nullptr;
  std::vector<Field> kept;
  for (const size_t field : fields) kept.push_back(table_.rows()->fields()[field]);
  return add_route(change, channels_of(fields, channels), make_scratch_writer(std::move(kept)));
}

TableChange::Writer TableChange::make_scratch_writer(std::vector<Field> fields) const {
  return make_append_writer(make_scratch_table(run_, "changes to " + table_.entry->name, std::move(fields)),
                            {});
}

Cursor TableChange::run(Explaining explaining) {
  const std::shared_ptr<TableWriter> sole = splitter_->sole_writer();
  Cursor outcome = write_table(run_, std::move(plan_.plan), sole ? sole : splitter_, explaining);
  if (explaining == Explaining::Plan) return outcome;

  const TableEntry& before = *table_.entry->as<TableEntry>();
  const MemoryTablePtr rewritten = rewritten_rows();
  const bool appends = append_ && append_->appended()->row_count() > 0;
  if (rewritten != before.rows) {
    result_ = table_.entry->with(
        before.rewritten_as(appends ? rewritten->with_appended(*append_->appended()) : rewritten));
  } else {
    result_ = appends ? table_.entry->with(before.appended_to(append_->result())) : table_.entry;
  }
  check(rewritten);
  return outcome;
}

MemoryTablePtr TableChange::rewritten_rows() {
  MemoryTablePtr rows = update_ && update_->result() ? update_->result() : table_.rows();
  if (update_ && deletion_) {
    const MemoryTablePtr ids = deletion_->result();
    if (ids->row_count() == 0) return rows;
    // An update leaves the ids of rows as they are.
    deletion_ = make_update_writer(rows, {}, {});
    write_table(run_, make_write(plan_scan(run_, ids), "Delete"), deletion_, Explaining::No);
  }
  return deletion_ && deletion_->result() ? deletion_->result() : rows;
}

void TableChange::check(const MemoryTablePtr& rewritten) const {
  const ConstraintChecker checker(run_.context(), {table_.schema, result_},
                                  run_.catalog().transaction().snapshot(table_.schema.catalog));
  const std::vector<size_t>& set_fields = plan_.layout.set_fields;
  if (updated_) checker.check_updated(updated_->result(), set_fields);
  if (append_) checker.check_inserted(append_->appended(), rewritten, plan_.settled_keys);
  if (replaced_) checker.check_removed(replaced_->result(), &set_fields);
  if (deleted_) checker.check_removed(deleted_->result(), nullptr);
}

std::vector<ChangedRows> TableChange::changed_rows() const {
  std::vector<ChangedRows> changed;
  if (updated_) changed.push_back({RowChange::Update, updated_->result()});
  if (deleted_) changed.push_back({RowChange::Delete, deleted_->result()});
  if (append_) changed.push_back({RowChange::Insert, append_->appended()});
  return changed;
}

}  // namespace thresher
