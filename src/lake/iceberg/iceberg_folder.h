#pragma once

#include "lake/table_home.h"

namespace thresher::lake {

/// A table without a catalog, as Iceberg's Hadoop tables are. A commit is the next `vN.metadata.json`, put
/// there only if it is absent.
TableHomePtr iceberg_folder(const std::string& folder);

}  // namespace thresher::lake
