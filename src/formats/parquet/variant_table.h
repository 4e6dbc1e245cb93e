#pragma once

#include "scan/table.h"

namespace thresher::parquet {

/// The same table with a VARIANT in place of each group that holds one.
TablePtr with_variant_columns(TablePtr stored);

}  // namespace thresher::parquet
