#include <algorithm>
#include <map>

#include "io/csv/csv_file.h"
#include "io/files/file_format.h"
#include "io/text/cell_format.h"
#include "kernels/utf8.h"
#include "types/text_cursor.h"

namespace thresher {

namespace {

constexpr size_t kDefaultMostCsvRecordBytes = 64 << 20;
constexpr size_t kSniffedBytes = 64 << 10;
constexpr size_t kSniffedRecords = 200;
constexpr size_t kMostTitleRows = 30;

struct SniffedRecord {
  std::vector<std::string> cells;
  ByteRange range;
  bool follows_blank = false;
  bool is_malformed = false;
  bool is_padded = false;
  size_t quoted_count = 0;

  size_t filled_count() const {
    return std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
  }
};

/// The start of a file, as one dialect reads it.
class CsvSample final : public RecordTaker {
 public:
  CsvSample(const TextFile& file, CsvDialect tried, const ReadOptions& options, const CellJudge& judge)
      : dialect(std::move(tried)), options_(&options), judge_(&judge) {
    TextWindow window;
    uint64_t position = file.records.begin;
    try {
      while (position < file.records.end && records.size() < kSniffedRecords &&
             (records.size() < 3 || position < file.records.begin + kSniffedBytes / 2))
        file.advance(position, std::min(position + kSniffedBytes, file.records.end), window, *this, false);
    } catch (const BadRecord&) {
      records.push_back({.cells = {""}, .range = {position, position}, .is_malformed = true});
    }
    if (records.empty()) return;
    if (!options.csv.skipped_lines && options.csv.has_header != false) first = title_count();
    for (size_t i = first; i < records.size(); ++i)
      agreeing += !records[i].is_malformed && records[i].cells.size() == width() ? 1 : 0;
  }

  size_t take(const TextWindow& window) override {
    CsvRecords split(dialect);
    const size_t taken = split.split(window);
    for (size_t i = 0; i < split.count() && records.size() < kSniffedRecords; ++i) {
      const std::string_view text = split.text(i);
      if (split.is_blank(i)) {
        has_passed_blank_ |= i == 0 || text.data()[-1] != '\r' || *text.data() != '\n';
        continue;
      }
      const uint64_t begin = window.offset_of(text.data());
      const size_t line_break = std::string_view(text.data() + text.size(), 2) == "\r\n" ? 2 : 1;
      SniffedRecord& record = records.emplace_back(SniffedRecord{{},
                                                                 {begin, begin + text.size() + line_break},
                                                                 std::exchange(has_passed_blank_, false),
                                                                 split.is_malformed(i)});
      for (uint32_t column = 0; column < split.cell_count(i); ++column) {
        const std::string_view cell = split.written(split.first_cell(i), column);
        const auto [value, is_quoted] = split.content(cell);
        record.cells.emplace_back(without_padding(value));
        record.is_padded |= without_padding(cell).size() < cell.size();
        record.quoted_count += is_quoted ? 1 : 0;
      }
    }
    return taken;
  }

  size_t width() const { return records[first].cells.size(); }

  /// Whether a record reads as the names of those below it, and whether their types bear that out.
  struct HeaderSigns {
    bool is_all_text = true;
    bool has_typed_column = false;
    bool names_typed_column = false;
  };
  HeaderSigns header_signs(size_t header) const {
    HeaderSigns signs;
    const std::vector<std::string>& names = records[header].cells;
    for (size_t column = 0; column < names.size(); ++column) {
      size_t filled = 0;
      size_t typed = 0;
      for (const SniffedRecord& record :
           std::span(records).subspan(header + 1, std::min<size_t>(records.size() - header - 1, 20))) {
        if (column >= record.cells.size() || is_null(record.cells[column])) continue;
        ++filled;
        typed += judge_->is_typed(record.cells[column]) ? 1 : 0;
      }
      const bool is_text = !judge_->is_typed(names[column]);
      signs.is_all_text &= is_text;
      signs.has_typed_column |= 2 * typed > filled;
      signs.names_typed_column |= 2 * typed > filled && is_text && !is_null(names[column]);
    }
    return signs;
  }

  CsvDialect dialect;
  std::vector<SniffedRecord> records;
  /// The header, or else the first row.
  size_t first = 0;
  /// The records that are well formed and as wide as that one.
  size_t agreeing = 0;

 private:
  bool is_null(const std::string& cell) const {
    return cell.empty() || std::ranges::count(options_->csv.null_texts, cell) > 0;
  }

  /// Rows are titles only if they are unlike the table's, and what follows them is clearly a header.
  size_t title_count() const {
    std::map<size_t, size_t> widths;
    for (const SniffedRecord& record : records) ++widths[record.cells.size()];
    const size_t usual = std::ranges::max_element(widths, {}, [](const auto& width) {
                           return std::pair(width.second, width.first);
                         })->first;
    const auto is_title = [&](const SniffedRecord& record) {
      const bool is_lone_text = record.filled_count() == 1 && !record.cells[0].empty();
      return record.cells.size() != usual || record.filled_count() == 0 || (usual > 1 && is_lone_text) ||
             3 * record.filled_count() <= usual;
    };
    const size_t header = std::ranges::find_if_not(records, is_title) - records.begin();
    if (header == 0 || header >= std::min(records.size(), kMostTitleRows) || usual == 1) return 0;
    const HeaderSigns signs = header_signs(header);
    if (signs.names_typed_column && signs.is_all_text) return header;
    const bool is_set_apart = records[header].follows_blank || records[header - 1].filled_count() == 0;
    const bool are_lone_cells =
        std::all_of(records.begin(), records.begin() + static_cast<ptrdiff_t>(header),
                    [](const SniffedRecord& record) { return record.cells.size() == 1; });
    const bool is_evident = is_set_apart || (are_lone_cells && usual > 2 && dialect.separator != "|");
    return is_evident && (signs.is_all_text || signs.names_typed_column) ? header : 0;
  }

  const ReadOptions* options_;
  const CellJudge* judge_;
  bool has_passed_blank_ = false;
};

CsvSample choose_dialect(const TextFile& file, const ReadOptions& options, const CellJudge& judge) {
  const CsvOptions& given = options.csv;
  const char quote = given.quote.value_or('"');
  const auto sample = [&](const std::string& separator, char tried_quote, char escape) {
    return CsvSample(file, {separator, tried_quote, given.escape.value_or(escape), given.comment}, options,
                     judge);
  };
  const auto best_quoting = [&](const std::string& separator) {
    CsvSample best = sample(separator, quote, quote);
    if (best.records.empty()) return best;
    const auto consider = [&](char other_quote, char escape) {
      CsvSample other = sample(separator, other_quote, escape);
      // A quote that no cell has would only hide one that is left open.
      if (other_quote != 0 &&
          std::ranges::all_of(other.records, std::logical_not(), &SniffedRecord::quoted_count))
        return;
      const bool is_all_quoted = other_quote == '\'' && other.width() > 1 &&
                                 other.records[other.first].quoted_count == other.width();
      if (other.agreeing + (is_all_quoted ? 1 : 0) > best.agreeing) best = std::move(other);
    };
    const bool disagrees = best.first + best.agreeing < best.records.size();
    if (disagrees && !given.escape) consider(quote, '\\');
    if (!given.quote && (disagrees || best.records[best.first].cells[0].starts_with('\'')))
      consider('\'', '\'');
    if (disagrees && !given.quote && separator == "\t") consider(0, 0);
    return best;
  };
  const auto merit = [&](const CsvSample& tried) {
    const bool is_comma = tried.dialect.separator == ",";
    const bool is_likely = !tried.records.empty() && tried.width() > 1 &&
                           (is_comma || 2 * tried.agreeing > tried.records.size() - tried.first);
    if (!is_likely) return std::tuple<size_t, size_t, size_t>();
    const std::vector<std::string>& cells = tried.records.back().cells;
    const auto is_whole = [&](const std::string& cell) {
      return judge.is_typed(cell) || cell.find_first_of(",;\t|") == std::string::npos;
    };
    return std::tuple<size_t, size_t, size_t>(tried.agreeing + 1,
                                              std::ranges::all_of(cells, is_whole) ? 1 : 0,
                                              is_comma ? SIZE_MAX : tried.width());
  };

  CsvSample best = best_quoting(given.separator.value_or(","));
  if (given.separator) return best;
  const std::string head = file.input->read_text(file.records.begin, kSniffedBytes);
  for (const std::string separator : {"\t", ";", "|"}) {
    if (head.find(separator) == std::string::npos) continue;
    if (CsvSample other = best_quoting(separator); merit(other) > merit(best)) best = std::move(other);
  }
  return best;
}

/// Whether its numbers are years in a row, as in "country,2023,2024".
bool names_years(const SniffedRecord& record) {
  std::vector<int64_t> years;
  for (const std::string& cell : record.cells) {
    if (int64_t number = 0; read_long_integer(cell, number)) years.push_back(number);
  }
  const auto breaks_run = [](int64_t year, int64_t next) {
    return year < 1800 || year > 2200 || next != year + 1;
  };
  return years.size() >= 2 && years.size() < record.cells.size() &&
         std::ranges::adjacent_find(years, breaks_run) == years.end();
}

void skip_lines(TextFile& file, size_t count) {
  uint64_t& position = file.records.begin;
  while (count > 0 && position < file.records.end) {
    const std::string block = file.input->read_text(position, kSniffedBytes + 1);
    size_t at = 0;
    for (; count > 0 && at < std::min(block.size(), kSniffedBytes); ++at)
      count -= block[at] == '\n' || (block[at] == '\r' && block[at + 1] != '\n') ? 1 : 0;
    position += at;
  }
}

/// A spreadsheet saves the cleared rows below its data as bare separators. One such row may be meant as
/// NULLs.
void drop_cleared_rows(CsvFile& file) {
  const std::string filler = file.dialect.separator + "\r\n";
  std::string tail;
  size_t last = std::string::npos;
  for (size_t size = 256; last == std::string::npos; size *= 16) {
    if (file.names.size() < 2 || tail.size() == file.records.end - file.records.begin ||
        tail.size() >= TextFile::kMorselBytes)
      return;
    size = std::min<uint64_t>(size, file.records.end - file.records.begin);
    tail = file.input->read_text(file.records.end - size, size);
    last = tail.find_last_not_of(filler);
  }
  const size_t line_end = tail.find_first_of("\r\n", last);
  const size_t next_line_end = tail.find_first_of("\r\n", tail.find(file.dialect.separator, line_end));
  if (tail.find(file.dialect.separator, next_line_end) != std::string::npos)
    file.records.end -= tail.size() - line_end - 1;
}

std::string normalized_name(std::string_view name) {
  std::string plain;
  for (const char byte : lower_case(without_accents(name))) {
    if (is_digit(byte) || (byte >= 'a' && byte <= 'z') || byte == '_') plain += byte;
    if (byte == ' ' && !plain.ends_with('_')) plain += '_';
  }
  return plain.empty() || is_digit(plain[0]) ? "_" + plain : plain;
}

void name_columns(CsvFile& file, const SniffedRecord& header, const ReadOptions& options) {
  const size_t width = options.columns.empty() ? header.cells.size() : options.columns.size();
  if (options.csv.names.size() > width || options.csv.types_by_position.size() > width)
    fail(ErrorKind::Binder, "The options name more columns than the {} that '{}' has", width,
         file.input->path());
  for (size_t column = 0; column < width; ++column) {
    std::string name = !options.columns.empty()            ? options.columns[column].name
                       : column < options.csv.names.size() ? options.csv.names[column]
                       : file.has_header                   ? header.cells[column]
                                                           : "";
    file.is_nameless.push_back(file.has_header && name.empty());
    if (name.empty()) name = fmt::format("column{:0{}}", column, fmt::formatted_size("{}", width - 1));
    file.names.push_back(options.csv.normalizes_names ? normalized_name(name) : std::move(name));
  }
  make_names_distinct(file.names);
}

}  // namespace

std::shared_ptr<CsvFile> sniff_csv_file(InputFilePtr input, const ReadOptions& options) {
  const auto held = input->hold({{0, 8 * kSniffedBytes}});
  const auto file = std::make_shared<CsvFile>(std::move(input),
                                              options.most_record_bytes.value_or(kDefaultMostCsvRecordBytes));
  const CsvOptions& given = options.csv;
  skip_lines(*file, given.skipped_lines.value_or(0));
  const CellJudge judge(options.conventions, CellJudge::Spellings::Delimited);
  const CsvSample sample = choose_dialect(*file, options, judge);
  file->dialect = sample.dialect;
  if (sample.records.empty()) {
    file->records.end = file->records.begin;
    if (!options.columns.empty()) name_columns(*file, {}, options);
    return file;
  }

  const SniffedRecord& top = sample.records[sample.first];
  const auto signs = sample.header_signs(sample.first);
  const bool repeats_columns = std::ranges::equal(top.cells, options.columns, {}, lower_case,
                                                  [](const Field& field) { return lower_case(field.name); });
  const bool is_bare_text =
      !signs.has_typed_column && signs.is_all_text && (options.columns.empty() || repeats_columns);
  const auto rows = std::span(sample.records).subspan(sample.first);
  const bool has_years = names_years(top) && std::ranges::count_if(rows, names_years) == 1 && rows.size() > 1;
  file->has_header = given.has_header.value_or(signs.names_typed_column || is_bare_text || has_years);
  const size_t padded = std::ranges::count_if(rows, &SniffedRecord::is_padded);
  file->dialect.trims = given.trims.value_or(top.is_padded && 5 * padded >= 4 * rows.size());
  file->skipped_lines = file->lines_at({top.range.begin})[0] - 1;

  const ByteRange head{std::min(file->records.begin, top.range.begin),
                       std::min(top.range.end, file->records.end)};
  TextWindow window{Buffer(head.end - head.begin), head.end - head.begin, head.begin};
  file->input->read(head.begin, window.size, window.bytes.data());
  if (window.text().ends_with("\r\n") || window.text().ends_with('\r'))
    file->line_break = window.text().ends_with('\r') ? "\r" : "\r\n";
  if (file->has_header) {
    try {
      check_encoding(window, window.text());
      if (top.is_malformed)
        throw BadRecord(top.range.begin, "a quote in the header is never closed, or has text after it");
    } catch (const BadRecord& bad) {
      file->raise(bad);
    }
    file->records.begin = head.end;
  }
  name_columns(*file, top, options);
  if (!given.skips_empty_rows) drop_cleared_rows(*file);
  return file;
}

}  // namespace thresher
