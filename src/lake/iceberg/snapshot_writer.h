#pragma once

#include "lake/iceberg/iceberg_metadata.h"
#include "lake/new_files.h"
#include "lake/tree.h"

namespace thresher::lake {

/// Writes the files of deletes, the manifests and the list of the snapshot that follows the current one by
/// the edit. Returns its entry for the table's metadata. Raises `Corruption`.
Tree write_iceberg_snapshot(const IcebergMetadata& table, const TableEdit& edit, NewFiles& files,
                            FileAccess& access);

}  // namespace thresher::lake
