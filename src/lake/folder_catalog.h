#pragma once

#include "lake/table_home.h"

namespace thresher::lake {

/// The table whose versions are all in this folder.
TableHomePtr folder_table(Format format, const std::string& folder);
/// Nothing unless the path is the folder of a table.
std::optional<Format> format_of_folder(const std::string& path, Stores& stores);

/// Each folder below this one is a table of the schema `main`, or a schema. If the folder is itself a table,
/// that is the only one, and is called `name`.
std::shared_ptr<TableCatalog> make_folder_catalog(Format format, const std::string& folder,
                                                  const std::string& name, Stores& stores);

}  // namespace thresher::lake
