#include "api/lake_write.h"

#include "api/change_splitter.h"
#include "api/write_rows.h"
#include "binder/lake_writes.h"
#include "lake/data_files.h"
#include "lake/row_deleter.h"
#include "storage/memory_table_writer.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// Equal for the files of one partition.
std::string partition_of(const lake::DataFile& file) {
  std::string key = file.partition;
  for (const auto& [field, value] : file.constants)
    key += fmt::format("/{:?}", value.is_null() ? "" : '=' + value_text(value));
  return key;
}

}  // namespace

LakeWrite::LakeWrite(StatementRun& run, const LakeName& name, lake::OpenTable table,
                     lake::Operation operation)
    : run_(run),
      access_(run.files().access()),
      table_(std::move(table)),
      snapshot_(table_.version->snapshot()),
      rules_(lake::naming_table(snapshot_->path, [&] { return table_.version->rules(operation); })),
      entry_(lake_entry(name, snapshot_)),
      edit_{operation},
      files_(access_) {}

Cursor LakeWrite::add_rows(Plan rows, Explaining explaining) {
  const WriteOptions options = lake::data_file_options(*snapshot_, rules_);
  OptimizedPlan optimized =
      run_.optimize(plan_data_files(std::move(rows), *snapshot_, rules_, run_.context()));
  const auto adopt = [&](std::span<const FileWriter::SharedFile> files) {
    for (const FileWriter::SharedFile& file : files) files_.add(join_path(options.path, file.path));
  };
  const auto describe = [&](std::span<const FileWriter::SharedFile> files) {
    adopt(files);
    std::ranges::move(lake::describe_files(files, *snapshot_, rules_, access_),
                      std::back_inserter(edit_.added));
  };
  if (run_.is_for_cluster(optimized.plan)) {
    optimized.is_profiled = explaining == Explaining::Analyze;
    access_.stores().of(options.path);
    const std::shared_ptr<ClusterQuery> query = run_.launch_on_cluster(optimized);
    if (explaining == Explaining::Plan) return explain_stages(run_, *query);
    const WrittenRows written = query->write(options, run_.host_check());
    describe(written.files);
    return explaining == Explaining::No ? Cursor::counted(written.count)
                                        : explain_analyzed(run_, *query, optimized.pass_times);
  }
  if (explaining == Explaining::Plan) return explain_here(run_, optimized.plan);
  const auto writer = std::make_shared<FileWriter>(options, access_.stores(),
                                                   FileWriter::Share{options.path, options.file_pattern});
  std::optional<Cursor> outcome;
  try {
    outcome = write_here(run_, std::move(optimized), writer, explaining);
  } catch (...) {
    adopt(writer->shared_files());
    throw;
  }
  describe(writer->shared_files());
  return std::move(*outcome);
}

Cursor LakeWrite::change_rows(ChangePlan plan, Explaining explaining, std::vector<ChangedRows>& changed) {
  using enum RowChange;
  const ChangeLayout& layout = plan.layout;
  const auto splitter = std::make_shared<ChangeSplitter>(layout);
  const auto deleter = std::make_shared<lake::RowDeleter>(snapshot_);
  // New rows wait in tables, since they come in the order of the old ones and not by partition.
  std::map<RowChange, std::shared_ptr<MemoryTableWriter>> kept;
  for (const RowChange change : layout.changes) {
    if (change == Update || change == Delete) splitter->add_route(change, {layout.row_id}, deleter);
    if (change == Error || (change == Delete && layout.deleted_fields.empty())) continue;
    std::vector<size_t> channels;
    for (const auto& [field, channel] : change == Delete ? layout.old_values : layout.new_values)
      channels.push_back(channel);
    kept[change] = make_append_writer(
        make_scratch_table(run_, "changes to " + snapshot_->path, lake::plain_fields(snapshot_->fields)), {});
    splitter->add_route(change, std::move(channels), kept[change]);
  }
  Cursor outcome = write_table(run_, std::move(plan.plan), splitter, explaining);
  if (explaining == Explaining::Plan) return outcome;

  std::vector<TablePtr> new_rows;
  for (const auto& [change, writer] : kept) {
    changed.push_back({change, writer->result()});
    if (change != Delete && writer->result()->row_count() > 0) new_rows.push_back(writer->result());
  }
  lake::naming_table(snapshot_->path, [&] { deleter->add_to(edit_, access_); });
  std::vector<lake::DataFile> rewritten;
  if (rules_.deletes == lake::WriteRules::Deletes::Rewrite) {
    for (lake::FileDeletion& deletion : std::exchange(edit_.deletions, {}))
      edit_.removed.push_back(rewritten.emplace_back(std::move(deletion.file)));
  }
  const lake::SnapshotPtr survivors =
      rewritten.empty() ? nullptr : lake::snapshot_of_files(*snapshot_, std::move(rewritten));
  if (survivors || !new_rows.empty())
    add_rows(plan_lake_rows(survivors, new_rows, run_.context()), Explaining::No);
  return outcome;
}

std::vector<lake::DataFile> LakeWrite::all_files() const {
  return lake::naming_table(snapshot_->path, [&] { return snapshot_->files({}); });
}

void LakeWrite::remove_all_rows() {
  snapshot_->scans.note({});
  edit_.removed = all_files();
}

void LakeWrite::compact() {
  const auto has_deleted_rows = [&](const lake::DataFile& file) {
    const auto has_later_file = [&](const lake::DeletedKeys& keys) {
      return std::ranges::any_of(
          keys.files, [&](const auto& each) { return each.sequence_number > file.sequence_number; });
    };
    return file.deletion_vector || !file.position_deletes.empty() ||
           std::ranges::any_of(snapshot_->deleted_keys, has_later_file);
  };
  std::map<std::string, std::vector<lake::DataFile>> by_partition;
  for (lake::DataFile& file : all_files()) {
    if (file.size < rules_.file_bytes / 2 || has_deleted_rows(file))
      by_partition[partition_of(file)].push_back(std::move(file));
  }
  for (auto& [partition, files] : by_partition) {
    if (files.size() > 1 || has_deleted_rows(files[0]))
      std::ranges::move(files, std::back_inserter(edit_.removed));
  }
  if (edit_.removed.empty()) return;
  add_rows(plan_lake_rows(lake::snapshot_of_files(*snapshot_, edit_.removed), {}, run_.context()),
           Explaining::No);
}

void LakeWrite::commit(bool is_new) {
  if (is_new || edit_.changes_files() || edit_.new_column) table_.commit(edit_, files_, access_);
}

}  // namespace thresher
