#include "cluster/cluster_write.h"

#include "base/error.h"
#include "cluster/exchange.h"
#include "cluster/stage.h"
#include "formats/files/file_format.h"
#include "formats/files/lake_tables.h"

namespace thresher {

ClusterWrite::ClusterWrite(Coordinator& coordinator, WriteOptions options)
    : coordinator_(coordinator),
      options_(std::move(options)),
      store_(coordinator.stores().of(options_.path)) {
  if (!options_.is_staged) {
    store_->make_folder(options_.path);
    return;
  }
  const FileEntry::Kind found = store_->look_up(options_.path).kind;
  if (options_.path.starts_with("/dev/") || found == FileEntry::Kind::Pipe)
    fail(ErrorKind::NotImplemented,
         "Not supported: writing to a device or a pipe, such as '{}', from a cluster", options_.path);
  const bool is_named_as_file = found == FileEntry::Kind::Missing && format_of_path(options_.path) != nullptr;
  is_one_file_ = options_.partition_keys.empty() && !options_.is_folder &&
                 (found == FileEntry::Kind::File || is_named_as_file);
  if (!is_one_file_) {
    refuse_plain_files_in(*store_, options_.path);
    folder_.emplace(store_, options_.path, options_.existing);
  } else if (!store_->is_remote()) {
    // Raises as a write in one process would, and leaves nothing.
    store_->create(options_.path);
    folder_.emplace(store_, options_.path + hidden_name(), ExistingFiles::Refuse);
  }
  if (options_.existing == ExistingFiles::Append) file_prefix_ += unique_name() + "_";
}

WriteOrder ClusterWrite::order_for(size_t task) const {
  WriteOrder order{options_};
  if (!options_.is_staged)
    return {options_, {{options_.path, options_.file_pattern}}, store_->is_remote() ? "" : options_.path};
  if (!folder_) return order;
  if (!store_->is_remote()) order.marker = folder_->staging();
  if (!is_one_file_)
    order.share = {folder_->staging(), fmt::format("{}{:06}", file_prefix_, task), task == 0};
  return order;
}

void ClusterWrite::outline(Coordinator& coordinator, Fragment fragment, std::vector<PlanColumn> columns,
                           PlanPtr write) {
  fragment.attach(std::move(write));
  Stage stage(coordinator, std::move(fragment), std::move(columns));
  stage.assign(stage.divide(), "files");
}

WrittenRows ClusterWrite::run(Fragment fragment, std::vector<PlanColumn> columns, PlanPtr write) {
  if (is_one_file_) {
    if (fragment.units.size() > 1 && fragment.rows() > static_cast<double>(coordinator_.options().task_rows))
      fragment = Fragment::of_pieces(gather(coordinator_, std::move(fragment), column_ids(columns)));
    fragment.make_whole();
    fragment.notes.emplace_back("not distributed: one file is written by one task");
  }
  write->estimated_rows = fragment.plan->estimated_rows;
  fragment.attach(std::move(write));
  Stage stage(coordinator_, std::move(fragment), std::move(columns));
  std::vector<Stage::Task> tasks = stage.divide();
  for (size_t task = 0; task < tasks.size(); ++task) tasks[task].write = order_for(task);
  stage.assign(std::move(tasks), "files");
  WrittenRows written;
  for (size_t task = 0; task < stage.tasks().size(); ++task) {
    stage.start_ahead_of(task);
    const TaskReport& report = stage.await(task);
    written.count += report.written_rows;
    std::ranges::copy(report.written_files, std::back_inserter(written.files));
  }
  if (is_one_file_ || !folder_) return written;
  for (const FileWriter::SharedFile& file : written.files) folder_->add(file.path);
  folder_->remove_strays();
  folder_->publish();
  return written;
}

}  // namespace thresher
