#pragma once

#include "lake/snapshot.h"

namespace thresher::lake {

/// Where there are deleted keys, a table's last two columns are each file's sequence number and partition.
inline constexpr size_t kOriginColumns = 2;

struct SnapshotScan {
  SnapshotPtr snapshot;
  /// If it is set, the files that give the same rows there are left out.
  SnapshotPtr unless_in;
  bool has_row_ids = false;

  /// The table's columns, then any row id. If there are deleted keys, the dropped columns among those follow,
  /// and then the `kOriginColumns`.
  std::vector<LakeField> fields() const;
};

/// The rows of a snapshot before its deleted keys are applied.
TablePtr make_snapshot_table(const SnapshotScan& scan, FileAccess& access);

/// The keys, and then the `kOriginColumns`.
TablePtr make_keys_table(const SnapshotPtr& snapshot, const DeletedKeys& deleted, FileAccess& access);

inline constexpr std::string_view kLakeOrigin = "lake";
/// Opens the splits of either table in another process.
std::vector<Split> open_assigned_files(const SplitAssignment& assignment, const ScanNeeds& needs,
                                       FileAccess& access);

}  // namespace thresher::lake
