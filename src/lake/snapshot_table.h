#pragma once

#include "lake/snapshot.h"

namespace thresher::lake {

/// Where there are deleted keys, a table's last two columns are each file's sequence number and partition.
inline constexpr size_t kOriginColumns = 2;

/// The rows of a snapshot before its deleted keys are applied. If it has any, the table's columns are
/// followed by the dropped columns among the keys, and by the `kOriginColumns`. With `unless_in`, it leaves
/// out the files that give the same rows there.
TablePtr make_snapshot_table(const SnapshotPtr& snapshot, FileAccess& access,
                             const SnapshotPtr& unless_in = nullptr);

/// The keys, and then the `kOriginColumns`.
TablePtr make_keys_table(const SnapshotPtr& snapshot, const DeletedKeys& deleted, FileAccess& access);

/// The columns of `make_snapshot_table`.
std::vector<LakeField> scanned_fields(const Snapshot& snapshot);

}  // namespace thresher::lake
