#pragma once

#include "formats/files/per_file_table.h"

namespace thresher {

/// The rows that each file gives to `parquet_schema`, `parquet_metadata`, `parquet_kv_metadata` or
/// `parquet_file_metadata`.
PerFileRows parquet_footer_rows(std::string_view function);

}  // namespace thresher
