#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace thresher::xlsx {

inline constexpr uint32_t kSheetRows = 1 << 20;
inline constexpr uint32_t kSheetColumns = 1 << 14;
/// What our own workbooks name as their application.
inline constexpr std::string_view kApplicationName = "thresher";
/// The serial number of 1970-01-01 in the usual epoch, which counts a 29 February 1900.
inline constexpr double kSerialOf1970 = 25'569;
inline constexpr double kSerialOfMarch1900 = 61;
inline constexpr double kSerialOfYear10000 = 2'958'466;

enum class CellType : uint8_t {
  Integer,
  Fraction,
  Boolean,
  // The number of these four counts milliseconds.
  Date,
  Timestamp,
  Time,
  Duration,
  Text,
  /// Its number is an index among the workbook's shared strings.
  SharedText,
  /// Such as #DIV/0!.
  Failed,
  /// A formula without a cached value.
  Uncomputed,
};

/// A cell that is not blank. Rows and columns count from 0.
struct SheetCell {
  uint32_t column = 0;
  CellType type = CellType::Text;
  double number = 0;
  std::string text;

  bool is_text() const { return type == CellType::Text || type == CellType::SharedText; }
  bool is_number() const { return type <= CellType::Fraction; }
};

struct SheetRow {
  uint32_t index = 0;
  /// In the order of their columns.
  std::vector<SheetCell> cells;
};

/// What a name such as `B7` says. `B` has no row, and `7` no column.
struct CellName {
  std::optional<uint32_t> column;
  std::optional<uint32_t> row;

  /// Nothing unless the text names a place in a sheet.
  static std::optional<CellName> parse(std::string_view text);
};

/// Both corners are part of it.
struct CellRange {
  uint32_t first_row = 0;
  uint32_t first_column = 0;
  uint32_t last_row = kSheetRows - 1;
  uint32_t last_column = kSheetColumns - 1;

  /// Reads `B2:D9`, `B:D`, `2:9`, `B2:` or `B2`.
  static std::optional<CellRange> parse(std::string_view text);
  void serialize(auto& archive) { archive(first_row, first_column, last_row, last_column); }
};

/// `A` for column 0, and `AA` for 26.
std::string column_letters(uint32_t column);
inline std::string cell_name(uint32_t column, uint32_t row) {
  return column_letters(column) + std::to_string(row + 1);
}

}  // namespace thresher::xlsx
