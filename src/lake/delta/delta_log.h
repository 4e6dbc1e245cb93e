#pragma once

#include "lake/record.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// The files of a table's `_delta_log`. Raises `Corruption`.
class DeltaLog {
 public:
  /// A checkpoint, and the commits after it.
  struct Segment {
    int64_t version;
    /// Its parts. Empty if the commits start at version 0.
    std::vector<FileEntry> checkpoint;
    /// Their texts, with the latest first.
    std::vector<std::string> commits;
  };

  DeltaLog(std::string folder, FileAccess& access);

  const std::string& folder() const { return folder_; }
  bool is_empty() const { return commits_.empty() && checkpoints_.empty(); }
  /// The commits that are still in the log, in order.
  std::vector<Commit> history() const;
  Segment segment_of(const SnapshotRequest& request) const;
  /// Gives the actions of one kind in the checkpoint and its sidecars. `kind` must outlive the batches.
  void for_each_checkpoint_batch(const Segment& segment, std::string_view kind,
                                 const std::function<void(RecordBatch)>& take) const;
  /// Visits the actions of all those batches.
  void for_each_in_checkpoint(const Segment& segment, std::string_view kind, const VisitRecord& visit) const {
    for_each_checkpoint_batch(segment, kind, [&](const RecordBatch& batch) { batch(visit); });
  }
  FileAccess& access() const { return access_; }

 private:
  std::vector<std::string> read_all(std::span<const FileEntry> files) const;
  Commit describe_commit(int64_t version) const;
  int64_t version_at(int64_t time) const;

  std::string folder_;
  FileAccess& access_;
  std::map<int64_t, FileEntry> commits_;
  /// Only those that have all their parts.
  std::map<int64_t, std::vector<FileEntry>> checkpoints_;
};

/// Visits the actions of one kind in the text of a commit.
void for_each_action(std::string_view commit, std::string_view kind,
                     const std::function<void(Record)>& visit);

}  // namespace thresher::lake
