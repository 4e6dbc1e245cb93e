#pragma once

#include "formats/xlsx/workbook.h"

namespace thresher::xlsx {

/// Hands each row that the sheet lists inside the range to `take`, in order. With `fills_merged`, all the
/// cells of a merged area get the value of its first. Raises `Corruption`.
void read_rows(ZipArchive& archive, const Workbook& workbook, const std::string& part, const CellRange& range,
               bool fills_merged, const std::function<void(const SheetRow&)>& take);

}  // namespace thresher::xlsx
