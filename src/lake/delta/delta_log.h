#pragma once

#include "lake/record.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// Reads the actions of one kind from the files of a checkpoint. `kind` must outlive its batches.
class ActionReader {
 public:
  ActionReader(std::vector<FileEntry> files, std::string_view kind, FileAccess& access)
      : files_(std::move(files)), kind_(kind), access_(access) {}

  /// Gives an empty function after the last batch.
  RecordBatch next();
  /// Visits the actions of all the remaining batches.
  void for_each(const VisitRecord& visit);

 private:
  std::vector<FileEntry> files_;
  std::string_view kind_;
  FileAccess& access_;
  size_t opened_files_ = 0;
  TablePtr table_;
  std::optional<RowReader> rows_;
};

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
  /// Reads the checkpoint and its sidecars.
  ActionReader checkpointed(const Segment& segment, std::string_view kind) const;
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
