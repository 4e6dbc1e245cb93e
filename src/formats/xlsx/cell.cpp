#include "formats/xlsx/cell.h"

#include <charconv>

namespace thresher::xlsx {

std::optional<CellName> CellName::parse(std::string_view text) {
  CellName name;
  const char* next = text.data();
  const char* const end = next + text.size();
  uint32_t number = 0;
  for (; next != end && (*next | 0x20) >= 'a' && (*next | 0x20) <= 'z'; ++next) {
    number = number * 26 + (*next | 0x20) - 'a' + 1;
    if (number > kSheetColumns) return std::nullopt;
    name.column = number - 1;
  }
  if (next == end) return name;
  const auto [stop, problem] = std::from_chars(next, end, number);
  if (problem != std::errc() || stop != end || number - 1 >= kSheetRows) return std::nullopt;
  name.row = number - 1;
  return name;
}

std::optional<CellRange> CellRange::parse(std::string_view text) {
  const size_t colon = text.find(':');
  const std::optional<CellName> first = CellName::parse(text.substr(0, colon));
  const auto last = colon == std::string_view::npos ? first : CellName::parse(text.substr(colon + 1));
  if (!first || !last) return std::nullopt;
  const CellRange range{first->row.value_or(0), first->column.value_or(0), last->row.value_or(kSheetRows - 1),
                        last->column.value_or(kSheetColumns - 1)};
  if (range.first_row > range.last_row || range.first_column > range.last_column) return std::nullopt;
  return range;
}

std::string column_letters(uint32_t column) {
  return (column >= 26 ? column_letters(column / 26 - 1) : "") + static_cast<char>('A' + column % 26);
}

}  // namespace thresher::xlsx
