#include "formats/xlsx/sheet_reader.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "formats/corruption.h"
#include "formats/files/field_names.h"
#include "formats/text/spellings.h"
#include "formats/text/totals.h"
#include "formats/xlsx/cell_table.h"
#include "formats/xlsx/sheet_rows.h"
#include "formats/xlsx/text_cells.h"
#include "vector/string_view.h"

namespace thresher::xlsx {

namespace {

/// The header is looked for among so many rows that are not empty.
constexpr size_t kLeadingRows = 100;
/// How an .xls file starts, and a workbook with a password too.
constexpr std::string_view kCompoundFileMagic = "\xD0\xCF\x11\xE0";

constexpr uint32_t bit_of(CellType type) { return 1U << static_cast<int>(type); }

/// What the cells of one column of the sheet say about it.
struct ColumnEvidence {
  std::optional<std::string> name;
  bool is_used = false;
  /// A bit for the type of each cell that is not a missing value.
  uint32_t types = 0;
  double sum = 0;
  std::optional<uint32_t> uncomputed_row;
  TextCells texts;

  TypeId type() const {
    using enum CellType;
    const auto is_all = [&](auto... allowed) {
      return types != 0 && (types & ~(bit_of(allowed) | ...)) == 0;
    };
    return is_all(Integer)             ? TypeId::BigInt
           : is_all(Integer, Fraction) ? TypeId::Double
           : is_all(Boolean)           ? TypeId::Boolean
           : is_all(Date)              ? TypeId::Date
           : is_all(Date, Timestamp)   ? TypeId::Timestamp
           : is_all(Time)              ? TypeId::Time
           : is_all(Time, Duration)    ? TypeId::Interval
                                       : TypeId::Varchar;
  }
};

/// Turns the rows of a sheet into those of a table.
class TableFinder {
 public:
  TableFinder(const Workbook& workbook, const SheetOptions& options)
      : workbook_(workbook), options_(options), is_placed_(options.range || workbook.is_ours) {}

  void take(const SheetRow& row) {
    if (has_started_) return add(row);
    if (leading_.empty() && is_empty(row) && !workbook_.is_ours) return;
    leading_.push_back(row);
    if (!is_empty(row) && ++leading_count_ == kLeadingRows) start();
  }

  CellTable finish(const std::string& path) {
    if (!has_started_) start();
    if (!is_placed_) refuse_totals();
    if (!is_placed_ && !options_.has_header) refuse_units();
    refuse_cover();
    for (const uint32_t column : first_texts_) columns_[column].types |= bit_of(CellType::Text);
    CellTable table{.name = path, .pages = pages_.finish(), .shared_strings = workbook_.shared_strings};
    std::vector<std::string> names;
    for (uint32_t index = 0; index < columns_.size(); ++index) {
      const ColumnEvidence& column = columns_[index];
      if (!column.is_used) continue;
      table.columns.push_back(index);
      names.push_back(column.name.value_or(column_letters(index)));
      table.fields.push_back({"", options_.is_all_text ? TypeId::Varchar : column.type()});
      std::string& problem = table.problems.emplace_back();
      if (!column.uncomputed_row || options_.ignores_errors) continue;
      problem = fmt::format(
          "The cell {} of '{}' is a formula that was never computed. Open and save the workbook in a "
          "spreadsheet program, or read such cells as NULL with ignore_errors = true",
          cell_name(index, *column.uncomputed_row), path);
    }
    expect(!names.empty(), "the sheet or the range is empty. The option sheet chooses another");
    make_names_distinct(names);
    for (size_t i = 0; i < names.size(); ++i) {
      table.fields[i].name = names[i];
      // In our own workbooks, a column with nothing but text was a VARCHAR.
      const TextCells& texts = columns_[table.columns[i]].texts;
      if (options_.is_all_text || (workbook_.is_ours && !texts.has_values())) continue;
      if (auto text = texts.numeric_text(names[i], table.columns[i], path))
        table.numeric_texts.push_back(*text);
    }
    return table;
  }

 private:
  std::string_view text_of(const SheetCell& cell) const {
    if (cell.type != CellType::SharedText) return cell.text;
    return workbook_.shared_strings.values<StringView>()[static_cast<size_t>(cell.number)].text();
  }
  bool is_blank(const SheetCell& cell) const {
    return cell.is_text() && without_padding(text_of(cell)).empty();
  }
  size_t width_of(const SheetRow& row) const {
    return std::ranges::count_if(row.cells, [&](const SheetCell& cell) { return !is_blank(cell); });
  }
  bool is_empty(const SheetRow& row) const {
    return std::ranges::all_of(row.cells, [&](const SheetCell& cell) { return is_blank(cell); });
  }
  static bool is_all_text(const SheetRow& row) { return std::ranges::all_of(row.cells, &SheetCell::is_text); }

  /// Words, or words and then a series of years or of months.
  static bool looks_like_header(const SheetRow& row) {
    const std::span series(std::ranges::find_if_not(row.cells, &SheetCell::is_text), row.cells.end());
    const auto breaks_series = [](const SheetCell& left, const SheetCell& right) {
      return left.type != right.type ||
             (left.type == CellType::Date ? left.number >= right.number : left.number + 1 != right.number);
    };
    if (series.size() < 2) return series.empty();
    const bool are_years = series[0].type == CellType::Integer && std::abs(series[0].number - 2000) <= 200;
    return (are_years || (series[0].type == CellType::Date && series.size() > 2)) &&
           std::ranges::adjacent_find(series, breaks_series) == series.end();
  }

  /// Titles fill at most half of the table's width, and have a header below them. A header with gaps above
  /// rows of text looks the same, but then the rows start further left.
  size_t count_titles() const {
    size_t width = 0;
    for (const SheetRow& row : leading_) width = std::max(width, width_of(row));
    const auto header =
        std::ranges::find_if(leading_, [&](const SheetRow& row) { return 2 * width_of(row) > width; });
    if (header == leading_.end() || !(options_.has_header || looks_like_header(*header))) return 0;
    const bool has_values = !std::all_of(header + 1, leading_.end(), is_all_text);
    const bool is_indented = leading_[0].cells[0].column > header->cells[0].column;
    return has_values || !is_indented ? header - leading_.begin() : 0;
  }

  void start() {
    has_started_ = true;
    if (leading_.empty()) return;
    std::span rows(leading_);
    if (!is_placed_ && options_.has_header != false) rows = rows.subspan(count_titles());
    first_row_ = next_row_ = rows[0].index;
    if (options_.has_header.value_or(looks_like_header(rows[0]) && !is_empty(rows[0]))) {
      for (const SheetCell& cell : rows[0].cells) {
        if (is_blank(cell) || cell.type > CellType::SharedText) continue;
        evidence_of(cell).name = cell.is_text() ? std::string(without_padding(text_of(cell)))
                                                : text_of_number(cell.type, cell.number);
      }
      rows = rows.subspan(1);
      ++next_row_;
    }
    for (const SheetRow& row : rows) add(row);
  }

  ColumnEvidence& evidence_of(const SheetCell& cell) {
    if (cell.column >= columns_.size()) columns_.resize(cell.column + 1);
    columns_[cell.column].is_used = true;
    return columns_[cell.column];
  }

  void add(const SheetRow& row) {
    const bool is_gap = is_empty(row);
    has_stopped_ = has_stopped_ || (options_.stops_at_empty_row && (is_gap || row.index > next_row_));
    if (has_stopped_) return;
    if (!options_.skips_empty_rows.value_or(!workbook_.is_ours)) {
      for (; next_row_ < row.index; ++next_row_) pages_.add({});
    } else if (is_gap) {
      return;
    }
    next_row_ = row.index + 1;
    ++row_count_;
    last_numbers_.clear();
    is_last_a_total_ = false;
    for (const SheetCell& cell : row.cells) {
      if (is_blank(cell)) continue;
      ColumnEvidence& column = evidence_of(cell);
      if (cell.type == CellType::Uncomputed && !column.uncomputed_row) column.uncomputed_row = row.index;
      if (cell.is_number()) last_numbers_.emplace_back(cell.column, cell.number);
      if (cell.is_number()) column.sum += cell.number;
      const std::string_view text = cell.is_text() ? without_padding(text_of(cell)) : "";
      if (cell.type > CellType::SharedText || is_missing_marker(text)) continue;
      if (cell.is_text()) {
        column.texts.add_text(text, row.index, judge_);
      } else {
        column.texts.add_value(cell.type);
      }
      if (row_count_ == 1 && is_all_text(row)) {
        first_texts_.push_back(cell.column);
      } else {
        column.types |= bit_of(cell.type);
      }
      is_last_a_total_ = is_last_a_total_ || is_label_of_total(text);
    }
    pages_.add(row.cells);
  }

  /// A first sheet with a few lines of text may be the table, but is more likely to be a cover.
  void refuse_cover() const {
    constexpr size_t kMostLines = 5;
    const bool has_values = !std::ranges::all_of(leading_, is_all_text);
    if (options_.sheet || options_.range || workbook_.sheets.size() == 1 || has_values ||
        row_count_ > kMostLines || std::ranges::count_if(columns_, &ColumnEvidence::is_used) > 1)
      return;
    throw Corruption(fmt::format("its first sheet has no more than a note. Choose one, as in sheet = '{}'",
                                 workbook_.sheets.back().name));
  }

  // As in a CSV file, a row of units or of totals may or may not be meant as data.

  void refuse_units() const {
    const auto has_values = [&](uint32_t column) { return columns_[column].type() != TypeId::Varchar; };
    if (row_count_ < 3 || std::ranges::none_of(first_texts_, has_values)) return;
    throw Corruption(
        "the row below its header has words where the others have values. Start below it with the option "
        "range, "
        "or keep it with header = true");
  }

  void refuse_totals() const {
    const auto is_sum = [&](const auto& cell) {
      return is_total_of(cell.second, columns_[cell.first].sum - cell.second);
    };
    if (!is_last_a_total_ || row_count_ < 3 || std::ranges::none_of(last_numbers_, is_sum)) return;
    throw Corruption(fmt::format(
        "row {0} has the totals of the rows above it. Leave it out with range = '{1}:{2}', or keep it with "
        "range = '{1}:{0}'",
        next_row_, first_row_ + 1, next_row_ - 1));
  }

  const Workbook& workbook_;
  const SheetOptions& options_;
  /// Whether it is known where the table starts and ends.
  const bool is_placed_;
  const CellJudge judge_{{}, CellJudge::Source::Delimited};
  std::vector<SheetRow> leading_;
  size_t leading_count_ = 0;
  bool has_started_ = false;
  bool has_stopped_ = false;
  uint32_t first_row_ = 0;
  uint32_t next_row_ = 0;
  size_t row_count_ = 0;
  std::vector<ColumnEvidence> columns_;
  /// The columns that the first row fills, if all its cells are text. Their evidence leaves that row out.
  std::vector<uint32_t> first_texts_;
  /// The numbers of the latest row, with their columns.
  std::vector<std::pair<uint32_t, double>> last_numbers_;
  bool is_last_a_total_ = false;
  CellPages pages_;
};

}  // namespace

TablePtr open_sheet(const InputFilePtr& file, const SheetOptions& options) {
  try {
    expect(file->read_text(0, kCompoundFileMagic.size()) != kCompoundFileMagic,
           "it has a password, or the old format of .xls. Save it as .xlsx without a password");
    ZipArchive archive(file);
    const Workbook workbook(archive);
    TableFinder finder(workbook, options);
    read_rows(archive, workbook, workbook.sheet(options.sheet).part, options.range.value_or(CellRange()),
              options.fills_merged, [&](const SheetRow& row) { finder.take(row); });
    return make_cell_table(finder.finish(file->path()));
  } catch (const Corruption& problem) {
    fail(ErrorKind::IO, "Cannot read '{}': {}", file->path(), problem.what());
  }
}

}  // namespace thresher::xlsx
