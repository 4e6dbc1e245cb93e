#pragma once

#include "formats/xlsx/cell.h"
#include "scan/table.h"
#include "stores/input_file.h"

namespace thresher::xlsx {

/// The options of `read_xlsx`. One that is absent is guessed.
struct SheetOptions {
  std::optional<std::string> sheet;
  std::optional<CellRange> range;
  std::optional<bool> has_header;
  std::optional<bool> skips_empty_rows;
  bool stops_at_empty_row = false;
  bool fills_merged = false;
  bool is_all_text = false;
  bool ignores_errors = false;

  void serialize(auto& archive) {
    archive(sheet, range, has_header, skips_empty_rows, stops_at_empty_row, fills_merged, is_all_text,
            ignores_errors);
  }
};

/// Reads one sheet to its end, finds its table, and gives each column the type that holds all its cells.
TablePtr open_sheet(const InputFilePtr& file, const SheetOptions& options);

}  // namespace thresher::xlsx
