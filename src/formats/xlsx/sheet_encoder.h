#pragma once

#include "formats/files/file_encoder.h"

namespace thresher::xlsx {

/// A type whose values a cell can hold, which for most is VARCHAR.
LogicalType cell_type_for(const LogicalType& type);

/// Writes a workbook of one sheet. A value that Excel would change, such as a number of 16 digits, is text.
std::unique_ptr<FileEncoder> make_sheet_encoder(const WriteOptions& options);

}  // namespace thresher::xlsx
