#pragma once

#include <vector>

#include "io/parquet/column_layout.h"

namespace parquet {
class SchemaDescriptor;
}

namespace thresher::parquet {

/// One for each top-level field, with the types that DuckDB gives them.
std::vector<ColumnLayout> column_layouts(const ::parquet::SchemaDescriptor& schema);

}  // namespace thresher::parquet
