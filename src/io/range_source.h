#pragma once

#include <cstdint>
#include <string>

#include "io/table_source.h"

namespace thresher {

/// One BIGINT column: `start`, `start + step`, ... up to `stop`, which counts only if `inclusive`.
/// Raises a Binder error for a step of 0.
TableSourcePtr make_range_source(std::string column_name, int64_t start, int64_t stop, int64_t step,
                                 bool inclusive);

}  // namespace thresher
