#pragma once

#include "formats/parquet/parquet_options.h"
#include "formats/parquet/schema.h"
#include "scan/table.h"
#include "stores/input_file.h"

namespace thresher {

/// Reads a Parquet file's footer. Raises an IO error that names the file.
TablePtr open_parquet(InputFilePtr file, const ParquetOptions& options);

struct ParquetWithSchema {
  TablePtr table;
  /// For each of its fields, the names and the field ids at every depth.
  std::vector<parquet::SchemaNode> columns;
};
ParquetWithSchema open_parquet_with_schema(InputFilePtr file);

}  // namespace thresher
