#pragma once

#include "lake/snapshot.h"

namespace thresher::lake {

/// Reads the metadata, the list of manifests and the manifests of deletes. Raises `Corruption`.
SnapshotPtr open_iceberg(const SnapshotRequest& request, FileAccess& access);

}  // namespace thresher::lake
