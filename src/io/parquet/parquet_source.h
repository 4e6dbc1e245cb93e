#pragma once

#include <string>

#include "io/table_source.h"

namespace thresher {

/// Opens a Parquet file and reads its footer. Raises an IO error that names the file.
TableSourcePtr open_parquet(const std::string& path);

}  // namespace thresher
