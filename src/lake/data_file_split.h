#pragma once

#include "base/array.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// Opens a file as a split of a table that has these fields, without its deleted rows. `deleted` has the
/// positions that its position deletes name. Raises `Corruption`.
Split open_data_file(const DataFile& file, Array<uint64_t> deleted, std::span<const LakeField> fields,
                     const ScanNeeds& needs, FileAccess& access);

}  // namespace thresher::lake
