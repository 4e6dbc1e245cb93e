#pragma once

#include "cluster/cluster_query.h"
#include "cluster/coordinator.h"

namespace thresher {

/// One COPY on a cluster. A path that names a file is written by one task. Any other becomes a folder, in
/// which each task writes its own files, and which appears only once they all have, unless it is not staged.
class ClusterWrite {
 public:
  /// Raises if the target cannot be written.
  ClusterWrite(Coordinator& coordinator, WriteOptions options);

  /// Puts `write` on top of the fragment, whose `columns` it writes.
  WrittenRows run(Fragment fragment, std::vector<PlanColumn> columns, PlanPtr write);
  /// In place of running, in a dry run: adds the stage to the log.
  static void outline(Coordinator& coordinator, Fragment fragment, std::vector<PlanColumn> columns,
                      PlanPtr write);

 private:
  WriteOrder order_for(size_t task) const;

  Coordinator& coordinator_;
  const WriteOptions options_;
  const std::shared_ptr<Store> store_;
  bool is_one_file_ = false;
  /// Beside a single file it stays empty, and is only the marker.
  std::optional<StagedFolder> folder_;
  std::string file_prefix_ = "data_";
};

}  // namespace thresher
