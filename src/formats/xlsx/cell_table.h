#pragma once

#include "base/array.h"
#include "formats/text/numeric_text.h"
#include "formats/xlsx/cell.h"
#include "kernels/page.h"
#include "scan/table.h"
#include "vector/string_view.h"

namespace thresher::xlsx {

/// Keeps cells in pages, since a column's type is known only after its last. Blank cells take no room.
class CellPages {
 public:
  /// The cells of the next row.
  void add(std::span<const SheetCell> cells);
  /// Returns a page for each morsel, with its number of rows.
  std::vector<std::pair<PagePtr, size_t>> finish();

 private:
  void seal();

  std::vector<std::pair<PagePtr, size_t>> pages_;
  size_t row_count_ = 0;
  Array<uint32_t> keys_;
  Array<double> numbers_;
  Array<StringView> texts_;
  /// It has no entries, and only owns the bytes of `texts_`.
  Vector text_bytes_{TypeId::Varchar};
};

struct CellTable {
  std::string name;
  std::vector<Field> fields;
  /// For each field, its column in the sheet.
  std::vector<uint32_t> columns;
  /// For each field, why it cannot be read, or nothing.
  std::vector<std::string> problems;
  std::vector<std::pair<PagePtr, size_t>> pages;
  Vector shared_strings;
  std::vector<NumericText> numeric_texts;
};

/// A cell that does not have its column's type is NULL, or in a VARCHAR column its text.
TablePtr make_cell_table(CellTable cells);
/// `table` is from `make_cell_table`.
std::span<const NumericText> numeric_texts_of(const Table& table);

/// The text of a cell that has a value and is not text.
std::string text_of_number(CellType type, double number);

}  // namespace thresher::xlsx
