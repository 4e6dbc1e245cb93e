#pragma once

#include "lake/snapshot.h"

namespace thresher::lake {

/// Both raise `Corruption`.
SnapshotPtr open_delta(const SnapshotRequest& request, FileAccess& access);
std::vector<Commit> delta_history(const SnapshotRequest& request, FileAccess& access);

}  // namespace thresher::lake
