#pragma once

#include "storage/file/file_table.h"

namespace thresher::file {

/// Writes whatever the file lacks of a table's version, and returns the same rows as a `FileTable`. `latest`
/// is the table in the file's latest commit, or null if it is new.
MemoryTablePtr write_table(const MemoryTablePtr& table, const FileTable* latest,
                           const std::shared_ptr<ChunkSource>& source, ExtentWriter& writer,
                           const ParallelFor& parallel_for);

}  // namespace thresher::file
