#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "api/cursor.h"

namespace thresher {

using TextRow = std::vector<std::string>;
using CellText = std::string (*)(const Value&);

/// Whether it is right-aligned in a table, and bare in JSON.
bool is_number(const LogicalType& type);

/// Printable text, or "NULL".
std::string table_cell(const Value& value);
std::vector<TextRow> text_rows(const Batch& batch, CellText cell);

/// Draws the lines of a table in a box.
class BoxLayout {
 public:
  explicit BoxLayout(const std::vector<Field>& fields);

  /// Widens the columns to hold the row.
  void fit(const TextRow& row);
  /// Cuts long text short, and then leaves columns out of the middle. Returns how many are left. Call last.
  size_t shrink_to(size_t width);

  std::string line(const TextRow& row, const std::string& border = "│") const;
  std::string markdown_rule() const;
  std::string top() const { return rule("┌", "┬", "┐"); }
  std::string middle() const { return rule("├", "┼", "┤"); }
  std::string bottom() const { return rule("└", "┴", "┘"); }

 private:
  struct Column {
    /// Absent for the one that stands for those left out.
    std::optional<size_t> field;
    size_t width;
    bool is_number;

    /// Part of a number would mislead.
    size_t width_when_cut_to(size_t widest) const { return is_number ? width : std::min(width, widest); }
  };

  size_t width_when_cut_to(size_t widest) const;
  std::string rule(std::string_view left, std::string_view between, std::string_view right) const;

  std::vector<Column> columns_;
  bool is_cutting_ = false;
};

/// The rows of a result that a person is shown.
struct TableExcerpt {
  std::vector<Field> fields;
  std::vector<TextRow> first_rows, last_rows;
  /// Whether rows are left out after `first_rows`.
  bool has_gap = false;
  /// Absent if the result was not read to its end.
  std::optional<uint64_t> row_count;
};

/// Reads no further than it must.
TableExcerpt first_rows_of(Cursor& result, size_t count);
/// Reads to the end, and keeps `count` rows in all.
TableExcerpt first_and_last_rows_of(Cursor& result, size_t count);

/// A box of at most `width` cells, with the names and the types on top and the counts below.
std::string fitted_table(const TableExcerpt& table, size_t width);

}  // namespace thresher
