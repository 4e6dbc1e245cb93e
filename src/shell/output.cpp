#include "shell/output.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "api/terminal_text.h"
#include "api/text_table.h"
#include "base/error.h"
#include "types/tuple_type.h"
#include "types/value_text.h"

namespace thresher::shell {
namespace {

/// Columns are as wide as this many first rows need, so that a large result still streams.
constexpr size_t kMeasuredRows = 10'000;

std::vector<TextRow> measured_rows(Cursor& result, CellText cell) {
  std::vector<TextRow> rows;
  for (std::optional<Batch> batch; rows.size() < kMeasuredRows && (batch = result.next());)
    std::ranges::move(text_rows(*batch, cell), std::back_inserter(rows));
  return rows;
}

/// Prints `rows`, and then the rest of the result. Returns how many there were.
size_t print_rows(std::vector<TextRow> rows, Cursor& result, CellText cell,
                  const std::function<std::string(const TextRow&)>& line, Console& console) {
  for (size_t count = 0;;) {
    std::string text;
    for (const TextRow& row : rows) text += line(row);
    console.write(text);
    count += rows.size();
    const std::optional<Batch> batch = result.next();
    if (!batch) return count;
    rows = text_rows(*batch, cell);
  }
}

TextRow names_of(const Cursor& result, std::string (*text)(std::string_view)) {
  TextRow names;
  for (const Field& field : result.fields()) names.push_back(text(field.name));
  return names;
}

std::string csv_text(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_cell(const Value& value) { return value.is_null() ? "" : csv_text(value_text(value)); }

std::string json_text(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  return printable(quoted) + '"';
}

std::string json_cell(const Value& value);

/// Lists and tuples become arrays; structs, maps and unions become objects.
std::string json_nested(const Value& value) {
  const LogicalType& type = value.type();
  const bool is_array = type.id() == TypeId::List || is_tuple_type(type);
  std::string text;
  for (size_t i = 0; i < value.children().size(); ++i) {
    const Value& child = value.children()[i];
    if (i > 0) text += ',';
    if (is_array) {
      text += json_cell(child);
    } else if (type.id() == TypeId::Map) {
      text += json_text(value_text(child.children()[0])) + ':' + json_cell(child.children()[1]);
    } else {
      const size_t field = type.id() == TypeId::Union ? value.union_member() : i;
      text += json_text(type.children()[field].name) + ':' + json_cell(child);
    }
  }
  return is_array ? '[' + text + ']' : '{' + text + '}';
}

std::string json_cell(const Value& value) {
  if (value.is_null()) return "null";
  const LogicalType& type = value.type();
  if (type.is_nested()) return json_nested(value);
  const bool is_bare =
      type.is_floating() ? std::isfinite(value.as_double()) : is_number(type) || type.id() == TypeId::Boolean;
  return is_bare ? value_text(value) : json_text(value_text(value));
}

std::string csv_line(const TextRow& cells) {
  std::string line;
  for (const std::string& cell : cells) line.append(cell).append(&cell == &cells.back() ? "\n" : ",");
  return line;
}

std::string markdown_text(std::string_view text) {
  const std::string shown = printable(text);
  const auto is_letter = [&](size_t i) {
    return i < shown.size() && std::isalnum(static_cast<unsigned char>(shown[i])) != 0;
  };
  std::string escaped;
  for (size_t i = 0; i < shown.size(); ++i) {
    const bool is_markup = std::string_view("\\|`*_~[]<&$").find(shown[i]) != std::string_view::npos;
    // An underscore within a word is no emphasis.
    if (is_markup && !(shown[i] == '_' && is_letter(i - 1) && is_letter(i + 1))) escaped += '\\';
    escaped += shown[i];
  }
  return escaped;
}

std::string markdown_cell(const Value& value) {
  return value.is_null() ? "NULL" : markdown_text(value_text(value));
}

void print_markdown(Cursor& result, Console& console) {
  BoxLayout layout(result.fields());
  const TextRow header = names_of(result, markdown_text);
  std::vector<TextRow> rows = measured_rows(result, markdown_cell);
  layout.fit(header);
  for (const TextRow& row : rows) layout.fit(row);
  console.write(layout.line(header, "|") + layout.markdown_rule());
  print_rows(
      std::move(rows), result, markdown_cell, [&](const TextRow& row) { return layout.line(row, "|"); },
      console);
}

/// RFC 4180 with a header and "\n" line ends. NULL is an empty field, and the empty string `""`.
void print_csv(Cursor& result, Console& console) {
  result.prefetch(1);
  print_rows({names_of(result, csv_text)}, result, csv_cell, csv_line, console);
}

/// An array with one object per row.
void print_json(Cursor& result, Console& console) {
  const TextRow keys = names_of(result, json_text);
  bool is_first = true;
  const auto object = [&](const TextRow& row) {
    std::string text = std::exchange(is_first, false) ? "[" : ",\n";
    for (size_t i = 0; i < row.size(); ++i) text += (i == 0 ? "{" : ",") + keys[i] + ":" + row[i];
    return text + '}';
  };
  console.write(print_rows({}, result, json_cell, object, console) == 0 ? "[]\n" : "]\n");
}

/// A line for each value, and an empty one between rows.
void print_lines(Cursor& result, Console& console) {
  const TextRow names = names_of(result, printable);
  size_t width = 0;
  for (const std::string& name : names) width = std::max(width, name.size());
  bool is_first = true;
  const auto lines = [&](const TextRow& row) {
    std::string text = std::exchange(is_first, false) ? "" : "\n";
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format("{:>{}} = {}\n", names[i], width, row[i]);
    return text;
  };
  print_rows({}, result, table_cell, lines, console);
}

/// Every row in full, then the row count.
void print_table(Cursor& result, Console& console) {
  BoxLayout layout(result.fields());
  const TextRow header = names_of(result, printable);
  std::vector<TextRow> rows = measured_rows(result, table_cell);
  layout.fit(header);
  for (const TextRow& row : rows) layout.fit(row);
  console.write(layout.top() + layout.line(header) + layout.middle());
  const size_t count = print_rows(
      std::move(rows), result, table_cell, [&](const TextRow& row) { return layout.line(row); }, console);
  console.write(fmt::format("{}{} row{}\n", layout.bottom(), count, count == 1 ? "" : "s"));
}

}  // namespace

const std::map<std::string, Printer>& printers() {
  static const std::map<std::string, Printer> all = {{"table", print_table},
                                                     {"markdown", print_markdown},
                                                     {"csv", print_csv},
                                                     {"json", print_json},
                                                     {"line", print_lines}};
  return all;
}

}  // namespace thresher::shell
