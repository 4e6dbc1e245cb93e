#pragma once

#include "lake/new_files.h"
#include "lake/tree.h"

// What a manifest says of a new file: its `data_file`.
namespace thresher::lake {

Tree data_file_entry(const WrittenFile& file, std::span<const LakeField> fields);

/// Writes files of deleted rows into the folder, and returns an entry without its partition for each
/// deletion. Version 2 has a Parquet file of the new positions, and version 3 a deletion vector in a Puffin
/// file.
std::vector<Tree> write_deletions(std::span<const FileDeletion> deletions, int64_t version,
                                  const std::string& folder, NewFiles& files, FileAccess& access);

}  // namespace thresher::lake
