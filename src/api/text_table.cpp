#include "api/text_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "api/terminal_text.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// A border and a space on each side of the text.
constexpr size_t kCellsAroundText = 3;
/// A column is left out rather than cut shorter than this, which holds a date.
constexpr size_t kNarrowestCut = 12;

TextRow text_row(const Batch& batch, size_t row, CellText cell = table_cell) {
  TextRow cells;
  for (const Vector& column : batch.columns) cells.push_back(cell(column.value_at(row)));
  return cells;
}

std::string counted_noun(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

bool is_number(const LogicalType& type) {
  return type.is_numeric() || type.id() == TypeId::WideDecimal || type.id() == TypeId::UHugeInt;
}

std::string table_cell(const Value& value) { return value.is_null() ? "NULL" : printable(value_text(value)); }

std::vector<TextRow> text_rows(const Batch& batch, CellText cell) {
  std::vector<TextRow> rows;
  for (size_t row = 0; row < batch.row_count; ++row) rows.push_back(text_row(batch, row, cell));
  return rows;
}

BoxLayout::BoxLayout(const std::vector<Field>& fields) {
  for (const Field& field : fields) columns_.push_back({columns_.size(), 0, is_number(field.type)});
}

void BoxLayout::fit(const TextRow& row) {
  for (Column& column : columns_) column.width = std::max(column.width, display_width(row[*column.field]));
}

size_t BoxLayout::width_when_cut_to(size_t widest) const {
  size_t width = 1;
  for (const Column& column : columns_) width += column.width_when_cut_to(widest) + kCellsAroundText;
  return width;
}

size_t BoxLayout::shrink_to(size_t width) {
  is_cutting_ = true;
  const std::vector<Column> all = columns_;
  size_t shown = std::min(all.size(), width / kCellsAroundText + 1);
  for (;; --shown) {
    if (shown < all.size()) {
      columns_.assign(all.begin(), all.begin() + static_cast<ptrdiff_t>((shown + 1) / 2));
      columns_.push_back({std::nullopt, 1, false});
      columns_.insert(columns_.end(), all.end() - static_cast<ptrdiff_t>(shown / 2), all.end());
    }
    if (shown <= 1 || width_when_cut_to(kNarrowestCut) <= width) break;
  }
  // The last column has to fit, even if it is of numbers.
  if (shown == 1 && width_when_cut_to(1) > width) columns_[0].is_number = false;
  size_t widest = 1;
  for (const Column& column : columns_) widest = std::max(widest, std::min(column.width, width));
  while (widest > 1 && width_when_cut_to(widest) > width) --widest;
  for (Column& column : columns_) column.width = column.width_when_cut_to(widest);
  return shown;
}

std::string BoxLayout::line(const TextRow& row, const std::string& border) const {
  std::string text;
  for (const Column& column : columns_) {
    std::string cell = column.field ? row[*column.field] : "…";
    if (is_cutting_) cell = shortened(cell, column.width);
    const std::string padding(column.width - std::min(column.width, display_width(cell)), ' ');
    text += border + " " + (column.is_number ? padding + cell : cell + padding) + " ";
  }
  return text + border + "\n";
}

std::string BoxLayout::markdown_rule() const {
  std::string text;
  for (const Column& column : columns_)
    text += "|" + std::string(column.width + 1, '-') + (column.is_number ? ":" : "-");
  return text + "|\n";
}

std::string BoxLayout::rule(std::string_view left, std::string_view between, std::string_view right) const {
  std::string text;
  for (const Column& column : columns_) {
    text += text.empty() ? left : between;
    for (size_t cell = 0; cell < column.width + 2; ++cell) text += "─";
  }
  return text.append(right) + "\n";
}

TableExcerpt first_rows_of(Cursor& result, size_t count) {
  TableExcerpt table{result.fields()};
  while (const std::optional<Batch> batch = result.next()) {
    for (size_t row = 0; row < batch->row_count; ++row) {
      table.has_gap = table.first_rows.size() == count;
      if (table.has_gap) return table;
      table.first_rows.push_back(text_row(*batch, row));
    }
  }
  table.row_count = table.first_rows.size();
  return table;
}

TableExcerpt first_and_last_rows_of(Cursor& result, size_t count) {
  TableExcerpt table{.fields = result.fields(), .row_count = 0};
  // Few of the rows are still among the last at the end, and only those become text.
  std::deque<Batch> last_batches;
  size_t kept_rows = 0;
  while (std::optional<Batch> batch = result.next()) {
    for (size_t row = 0; row < batch->row_count && table.first_rows.size() < count - count / 2; ++row)
      table.first_rows.push_back(text_row(*batch, row));
    *table.row_count += batch->row_count;
    kept_rows += batch->row_count;
    last_batches.push_back(std::move(*batch));
    for (; last_batches.size() > 1 && kept_rows - last_batches[0].row_count >= count / 2;
         last_batches.pop_front())
      kept_rows -= last_batches[0].row_count;
  }
  const size_t wanted = std::min<uint64_t>(count / 2, *table.row_count - table.first_rows.size());
  for (const Batch& batch : last_batches) {
    for (size_t row = 0; row < batch.row_count; ++row) {
      if (kept_rows-- <= wanted) table.last_rows.push_back(text_row(batch, row));
    }
  }
  table.has_gap = *table.row_count > count;
  return table;
}

std::string fitted_table(const TableExcerpt& table, size_t width) {
  std::vector<TextRow> rows(2);
  for (const Field& field : table.fields) {
    rows[0].push_back(printable(field.name));
    rows[1].push_back(shortened(printable(field.type.to_string()), 2 * kNarrowestCut));
  }
  rows.insert(rows.end(), table.first_rows.begin(), table.first_rows.end());
  if (table.has_gap) rows.emplace_back(table.fields.size(), "…");
  rows.insert(rows.end(), table.last_rows.begin(), table.last_rows.end());

  BoxLayout layout(table.fields);
  for (const TextRow& row : rows) layout.fit(row);
  const size_t shown_columns = layout.shrink_to(width);
  std::string text = layout.top() + layout.line(rows[0]) + layout.line(rows[1]) + layout.middle();
  for (const TextRow& row : std::span(rows).subspan(2)) text += layout.line(row);

  const size_t shown_rows = table.first_rows.size() + table.last_rows.size();
  std::string counts = table.row_count ? counted_noun(*table.row_count, "row")
                                       : "more than " + counted_noun(shown_rows, "row");
  if (table.row_count && table.has_gap) counts += fmt::format(" ({} shown)", shown_rows);
  if (shown_columns < table.fields.size())
    counts += fmt::format(", {} columns ({} shown)", table.fields.size(), shown_columns);
  return text + layout.bottom() + counts + "\n";
}

}  // namespace thresher
