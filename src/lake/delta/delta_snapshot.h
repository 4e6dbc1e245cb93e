#pragma once

#include <unordered_set>

#include "lake/delta/delta_log.h"
#include "lake/tree.h"

namespace thresher::lake {

/// Its methods raise `Corruption`.
class DeltaSnapshot final : public Snapshot {
 public:
  DeltaSnapshot(std::string folder, DeltaLog table_log, DeltaLog::Segment actions);

  std::vector<DataFile> files(const FileFilter& filter) const override;

  /// Takes an action, its kind, and how many commits ago it was made.
  using VisitAction = std::function<void(Record action, std::string_view kind, size_t age)>;
  /// Visits the latest action on each file, if that is an `add` or if it `wants_removed`.
  void for_each_file(bool wants_removed, const VisitAction& visit) const;
  /// Visits the latest action of a kind for each value of one of its members.
  void for_each_latest(std::string_view kind, std::string_view key, const VisitAction& visit) const;
  /// Where a file that the log names can be opened.
  std::string locate(std::string_view uri) const;

  const DeltaLog log;
  const DeltaLog::Segment segment;
  const Tree protocol;
  const Tree metadata;
  std::vector<size_t> partition_fields;

 private:
  struct Selection;

  Tree latest(std::string_view kind) const;
  void check_protocol() const;
  DeletionVector parse_vector(Record stated) const;
  Value partition_value(size_t field, std::string_view text, Selection& selection) const;
  /// Nothing if the filter rules the file out.
  std::optional<DataFile> select(Record add, Selection& selection) const;
  /// As `for_each_file`, without the checkpoint. Returns the keys of all the files that the commits name.
  std::unordered_set<std::string> for_each_in_commits(bool wants_removed, const VisitAction& visit) const;
};

// Both raise `Corruption`.
SnapshotPtr open_delta(const SnapshotRequest& request, FileAccess& access);
std::vector<Commit> delta_history(const SnapshotRequest& request, FileAccess& access);

}  // namespace thresher::lake
