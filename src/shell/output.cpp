#include "shell/output.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstring>
#include <string>
#include <vector>

#include "api/terminal_text.h"
#include "base/error.h"
#include "types/tuple_type.h"
#include "types/value_text.h"

namespace thresher::shell {
namespace {

/// A table's columns are as wide as this many first rows need, so that a large result still streams.
constexpr size_t kMeasuredRows = 10'000;

using Row = std::vector<std::string>;

/// Writes control characters as JSON does, and a backslash before each of `marks`.
std::string escaped(std::string_view text, std::string_view marks = "") {
  std::string result;
  for (const char c : text) {
    if (c == '\n' || c == '\r' || c == '\t') {
      result += c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t";
    } else if (static_cast<unsigned char>(c) < ' ') {
      result += fmt::format("\\u{:04x}", static_cast<int>(c));
    } else {
      if (marks.find(c) != std::string_view::npos) result += '\\';
      result += c;
    }
  }
  return result;
}

std::string table_cell(const Value& value) { return value.is_null() ? "NULL" : escaped(value_text(value)); }

std::string csv_text(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_cell(const Value& value) { return value.is_null() ? "" : csv_text(value_text(value)); }

std::string json_text(std::string_view text) { return '"' + escaped(text, "\"\\") + '"'; }

bool is_number(const LogicalType& type) { return type.is_numeric() || type.id() == TypeId::WideDecimal; }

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

std::vector<Row> rows_of(const Batch& batch, std::string (*cell)(const Value&)) {
  std::vector<Row> rows(batch.row_count);
  for (const Vector& column : batch.columns) {
    for (size_t row = 0; row < batch.row_count; ++row) rows[row].push_back(cell(column.value_at(row)));
  }
  return rows;
}

std::string csv_line(const Row& cells) {
  std::string line;
  for (const std::string& cell : cells) line.append(cell).append(&cell == &cells.back() ? "\n" : ",");
  return line;
}

class ShellLayout {
 public:
  explicit ShellLayout(const std::vector<Field>& fields) : fields_(fields), widths_(fields.size()) {}

  void fit(const Row& row) {
    for (size_t i = 0; i < row.size(); ++i) widths_[i] = std::max(widths_[i], display_width(row[i]));
  }

  std::string line(const Row& row) const {
    std::string text;
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths_[i] - std::min(widths_[i], display_width(row[i])), ' ');
      text += "│ " + (is_number(fields_[i].type) ? padding + row[i] : row[i] + padding) + " ";
    }
    return text + "│\n";
  }

  std::string rule(std::string_view left, std::string_view between, std::string_view right) const {
    std::string text;
    for (const size_t width : widths_) {
      text += text.empty() ? left : between;
      for (size_t cell = 0; cell < width + 2; ++cell) text += "─";
    }
    return text.append(right) + "\n";
  }

 private:
  const std::vector<Field>& fields_;
  std::vector<size_t> widths_;
};

}  // namespace

void write_text(std::string_view text, std::FILE* out) {
  if (std::fwrite(text.data(), 1, text.size(), out) != text.size() || std::fflush(out) != 0) {
    fail(ErrorKind::IO, "Cannot write the output: {}", std::strerror(errno));
  }
}

void print_table(Cursor& result, std::FILE* out) {
  if (result.kind() == Cursor::Kind::Plan)
    return write_text(result.next()->columns.back().value_at(0).as_string(), out);
  ShellLayout layout(result.fields());
  Row header;
  for (const Field& field : result.fields()) header.push_back(escaped(field.name));
  layout.fit(header);

  std::vector<Row> first_rows;
  for (std::optional<Batch> batch; first_rows.size() < kMeasuredRows && (batch = result.next());) {
    for (Row& row : rows_of(*batch, table_cell)) layout.fit(first_rows.emplace_back(std::move(row)));
  }
  write_text(layout.rule("┌", "┬", "┐") + layout.line(header) + layout.rule("├", "┼", "┤"), out);
  size_t count = 0;
  const auto print_rows = [&](const std::vector<Row>& rows) {
    std::string text;
    for (const Row& row : rows) text += layout.line(row);
    write_text(text, out);
    count += rows.size();
  };
  print_rows(first_rows);
  while (const std::optional<Batch> batch = result.next()) print_rows(rows_of(*batch, table_cell));
  write_text(fmt::format("{}{} row{}\n", layout.rule("└", "┴", "┘"), count, count == 1 ? "" : "s"), out);
}

void print_csv(Cursor& result, std::FILE* out) {
  result.prefetch(1);
  Row header;
  for (const Field& field : result.fields()) header.push_back(csv_text(field.name));
  write_text(csv_line(header), out);
  while (const std::optional<Batch> batch = result.next()) {
    std::string text;
    for (const Row& row : rows_of(*batch, csv_cell)) text += csv_line(row);
    write_text(text, out);
  }
}

void print_json(Cursor& result, std::FILE* out) {
  Row keys;
  for (const Field& field : result.fields())
    keys.push_back((keys.empty() ? "{" : ",") + json_text(field.name) + ":");
  bool is_first = true;
  while (const std::optional<Batch> batch = result.next()) {
    std::string text;
    for (const Row& row : rows_of(*batch, json_cell)) {
      text += std::exchange(is_first, false) ? "[" : ",\n";
      for (size_t i = 0; i < row.size(); ++i) text += keys[i] + row[i];
      text += '}';
    }
    write_text(text, out);
  }
  write_text(is_first ? "[]\n" : "]\n", out);
}

}  // namespace thresher::shell
