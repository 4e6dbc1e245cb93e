#include "formats/xlsx/sheet_rows.h"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

#include "formats/corruption.h"
#include "formats/text/spellings.h"
#include "formats/xlsx/xml_part.h"
#include "types/calendar.h"

namespace thresher::xlsx {

namespace {

constexpr double kMillisPerDay = 86'400'000;
constexpr double kDaysFrom1900To1904 = 1'462;
/// Each merged area takes a few bytes of the file, whatever its size.
constexpr size_t kMostFillingSteps = 1'000'000'000;

/// Copies the first cell of each merged area into its others.
class MergedAreas {
 public:
  MergedAreas(ZipArchive& archive, const std::string& part) {
    for_each_element(archive, part, [&](std::string_view name, Attributes attributes) {
      if (const auto area = name == "mergeCell" ? CellRange::parse(attributes["ref"]) : std::nullopt)
        waiting_.emplace(area->first_row, *area);
    });
  }

  /// Takes the rows in order.
  void fill(SheetRow& row) {
    std::vector<SheetCell>& cells = row.cells;
    std::erase_if(open_, [&](const auto& area) { return area.first.last_row < row.index; });
    for (auto [area, end] = waiting_.equal_range(row.index); area != end; ++area) {
      const auto first = std::ranges::lower_bound(cells, area->second.first_column, {}, &SheetCell::column);
      if (first != cells.end() && first->column == area->second.first_column)
        open_.emplace_back(area->second, *first);
    }
    for (const auto& [area, first] : open_) {
      filled_ += cells.size() + area.last_column - area.first_column;
      expect(filled_ <= kMostFillingSteps, "its merged areas are too large to fill");
      // LibreOffice keeps the values that a merge has hidden.
      std::erase_if(cells, [&](const SheetCell& cell) {
        return cell.column >= area.first_column && cell.column <= area.last_column;
      });
      for (uint32_t column = area.first_column; column <= area.last_column; ++column)
        cells.emplace_back(first).column = column;
    }
    std::ranges::sort(cells, {}, &SheetCell::column);
  }

 private:
  std::multimap<uint32_t, CellRange> waiting_;
  std::vector<std::pair<CellRange, SheetCell>> open_;
  size_t filled_ = 0;
};

class SheetParser final : public XmlHandler {
 public:
  SheetParser(const Workbook& workbook, uint32_t last_row, std::function<void(SheetRow&)> take)
      : workbook_(workbook), last_row_(last_row), take_(std::move(take)) {}

  void open(std::string_view name, Attributes attributes) override {
    if (name == "c") {
      open_cell(attributes);
    } else if (name == "v") {
      text = &value_;
    } else if (name == "f") {
      has_formula_ = true;
    } else if (name == "row") {
      open_row(attributes["r"]);
    } else {
      is_inline_ = is_inline_ || name == "is";
      text = runs_.open(name, value_);
    }
  }

  void close(std::string_view name) override {
    if (name == "c") {
      close_cell();
    } else if (name == "row") {
      take_(row_);
    } else {
      runs_.close(name);
    }
  }

 private:
  void open_row(std::string_view number) {
    const std::optional<CellName> name = CellName::parse(number);
    row_.index = name ? name->row.value_or(next_row_) : kSheetRows;
    expect(row_.index >= next_row_ && row_.index < kSheetRows,
           "a sheet's rows are out of order, or too many");
    row_.cells.clear();
    next_row_ = row_.index + 1;
    next_column_ = 0;
    is_done = row_.index > last_row_;
  }

  void open_cell(Attributes attributes) {
    const std::optional<CellName> name = CellName::parse(attributes["r"]);
    column_ = name ? name->column.value_or(next_column_) : kSheetColumns;
    if (column_ < next_column_ || column_ >= kSheetColumns)
      throw Corruption(fmt::format("the cells of row {} are out of order, or too many", row_.index + 1));
    next_column_ = column_ + 1;
    const std::string_view kind = attributes["t"];
    // The first letter tells the kinds apart, but for a formula's text and a shared string.
    kind_ = kind.empty() ? 'n' : kind == "str" ? 'i' : kind[0];
    const std::string_view style = attributes["s"];
    style_ = 0;
    std::from_chars(style.begin(), style.end(), style_);
    is_formula_text_ = kind == "str";
    has_formula_ = is_inline_ = false;
    value_.clear();
  }

  void close_cell() {
    if (value_.empty() && !is_inline_ && !is_formula_text_) {
      if (has_formula_) row_.cells.push_back({column_, CellType::Uncomputed});
      return;
    }
    SheetCell& cell = row_.cells.emplace_back(SheetCell{column_});
    switch (kind_) {
      case 'n': return set_number(cell, number());
      case 'd': return set_iso_moment(cell);
      case 'e': cell.type = CellType::Failed; return;
      case 'b': cell = {column_, CellType::Boolean, value_ == "0" || value_ == "false" ? 0.0 : 1.0}; return;
      case 's':
        cell = {column_, CellType::SharedText, number()};
        if (cell.number < 0 || cell.number >= static_cast<double>(workbook_.shared_strings.entry_count()))
          refuse("the number of a shared string");
        return;
      default: replace_escapes(cell.text = value_);
    }
  }

  [[noreturn]] void refuse(std::string_view expected) const {
    throw Corruption(fmt::format("the cell {} does not hold {}", cell_name(column_, row_.index), expected));
  }

  double number() const {
    const std::string_view digits = without_padding(value_);
    double result = 0;
    const auto [stop, problem] = fast_float::from_chars(digits.begin(), digits.end(), result);
    if (problem != std::errc() || stop != digits.end() || (kind_ == 's' && std::isnan(result)))
      refuse("a number");
    return result;
  }

  CellType shown_type() const {
    return style_ < workbook_.styles.size() ? workbook_.styles[style_] : CellType::Fraction;
  }

  /// Excel keeps times to the millisecond, so further digits are errors of rounding.
  void set_number(SheetCell& cell, double number) const {
    const CellType shown = shown_type();
    const bool is_moment = shown != CellType::Fraction && std::abs(number) < kSerialOfYear10000 &&
                           (number >= 0 || shown == CellType::Duration);
    if (!is_moment) {
      cell.type =
          std::abs(number) <= 0x1p53 && number == std::trunc(number) ? CellType::Integer : CellType::Fraction;
      cell.number = number;
      return;
    }
    cell.type = shown;
    cell.number = std::round(number * kMillisPerDay);
    if (shown == CellType::Duration || (shown == CellType::Time && cell.number <= kMillisPerDay)) return;
    if (shown == CellType::Time || std::fmod(cell.number, kMillisPerDay) != 0)
      cell.type = CellType::Timestamp;
    const double shift = workbook_.counts_from_1904        ? kDaysFrom1900To1904
                         : number < kSerialOfMarch1900 - 1 ? 1
                                                           : 0;
    cell.number += (shift - kSerialOf1970) * kMillisPerDay;
  }

  void set_iso_moment(SheetCell& cell) const {
    constexpr size_t kDateSize = 10;
    const std::string_view whole = value_;
    CellMoment moment;
    int32_t days = 0;
    const bool has_date = read_iso_date(whole.substr(0, kDateSize), days);
    const std::string_view clock = has_date ? whole.substr(std::min(kDateSize + 1, whole.size())) : whole;
    if (!clock.empty() && !read_cell_clock(clock, moment)) refuse("a date or a time");
    cell.number = days * kMillisPerDay + std::round(static_cast<double>(moment.nanos) / 1e6);
    const bool is_day = clock.empty() || (moment.nanos == 0 && shown_type() == CellType::Date);
    cell.type = !has_date ? CellType::Time : is_day ? CellType::Date : CellType::Timestamp;
  }

  const Workbook& workbook_;
  const uint32_t last_row_;
  const std::function<void(SheetRow&)> take_;
  SheetRow row_;
  uint32_t next_row_ = 0;
  uint32_t next_column_ = 0;

  // The open cell.
  uint32_t column_ = 0;
  char kind_ = 'n';
  size_t style_ = 0;
  bool has_formula_ = false;
  bool is_formula_text_ = false;
  bool is_inline_ = false;
  RichText runs_;
  std::string value_;
};

}  // namespace

void read_rows(ZipArchive& archive, const Workbook& workbook, const std::string& part, const CellRange& range,
               bool fills_merged, const std::function<void(const SheetRow&)>& take) {
  // A sheet lists its merged areas after its rows.
  std::optional<MergedAreas> merged;
  if (fills_merged) merged.emplace(archive, part);
  SheetParser parser(workbook, range.last_row, [&](SheetRow& row) {
    if (merged) merged->fill(row);
    std::erase_if(row.cells, [&](const SheetCell& cell) {
      return cell.column < range.first_column || cell.column > range.last_column;
    });
    if (row.index >= range.first_row) take(row);
  });
  parse_part(archive, part, parser);
}

}  // namespace thresher::xlsx
