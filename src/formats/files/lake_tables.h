#pragma once

#include <functional>
#include <optional>

#include "stores/store.h"

namespace thresher {

/// A folder in which a log says which of the files count. Reading them all would give deleted rows.
struct LakeTable {
  std::string_view format;
  std::string folder;

  [[noreturn]] void refuse() const;
};

/// The table that the folder is, going by its entries. `list` gives those of a folder inside it.
std::optional<LakeTable> find_lake_table(
    const std::string& folder, const std::vector<FileEntry>& entries,
    const std::function<std::vector<FileEntry>(const std::string&)>& list);
/// The table that the folder holds the data or a partition of.
std::optional<LakeTable> find_lake_table_above(Store& store, std::string folder);
/// Raises if the folder is a table, or holds the data or a partition of one. Its log would not know of plain
/// files, and they could replace the table's own.
void refuse_plain_files_in(Store& store, const std::string& folder);

}  // namespace thresher
