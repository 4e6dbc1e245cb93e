#pragma once

#include "base/array.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// Returns the positions in a deletion vector's bitmap, in order. Raises `Corruption`, also for a position
/// that is not below `row_count`.
Array<uint64_t> decode_deletion_vector(std::string_view bitmap, uint64_t row_count);
/// Fetches the vector's bitmap, and decodes it.
Array<uint64_t> read_deletion_vector(const DeletionVector& vector, uint64_t row_count, FileAccess& access);

/// The bitmap of these positions, which ascend.
std::string encode_deletion_vector(std::span<const uint64_t> positions);
/// The bitmap as a file of either format holds it.
std::string framed_deletion_vector(std::string_view bitmap);

/// Reads the position deletes of all these files, each once, and returns each file's positions in order.
std::vector<Array<uint64_t>> read_position_deletes(std::span<const DataFile> files, FileAccess& access);

}  // namespace thresher::lake
