#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "io/files/file_layout.h"

namespace thresher {

/// A file of a table, and what its path says of the table's fields.
struct ChosenFile {
  FileEntry entry;
  std::map<size_t, Value> path_values;
};

/// The files as a table whose parts other processes read. Text that is compressed or has an `encoding` can
/// only be read from its start, so such a file is one morsel, and is not opened here.
std::shared_ptr<const FileUnion> open_for_recipes(std::string name, const FileLayout& layout,
                                                  std::vector<ChosenFile> files, const std::string& encoding,
                                                  const ScanNeeds& needs, FileAccess& access);

/// `archive` is past the kind of the recipe.
TableSourcePtr follow_file_recipe(Archive& archive, FileAccess& access);

}  // namespace thresher
