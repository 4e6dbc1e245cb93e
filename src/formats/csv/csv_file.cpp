#include "formats/csv/csv_file.h"

#include <algorithm>
#include <ranges>

#include "formats/csv/column_profile.h"
#include "formats/csv/csv_guess.h"
#include "formats/csv/extra_rows.h"
#include "formats/files/format_reader.h"
#include "formats/text/cell_format.h"
#include "kernels/utf8.h"
#include "types/text_cursor.h"

namespace thresher {

namespace {

constexpr size_t kDefaultMostCsvRecordBytes = 64 << 20;
constexpr size_t kSniffedBytes = 64 << 10;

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

void skip_footer(TextFile& file, size_t count) {
  uint64_t& end = file.records.end;
  for (bool is_in_line = false; count > 0 && end > file.records.begin;) {
    const size_t size = std::min<uint64_t>(kSniffedBytes, end - file.records.begin);
    const std::string block = file.input->read_text(end - size, size);
    for (const char byte : block | std::views::reverse) {
      const bool is_break = byte == '\n' || byte == '\r';
      if (is_break && is_in_line && --count == 0) return;
      is_in_line = !is_break && (is_in_line || kUsualSeparators.find(byte) == std::string_view::npos);
      --end;
    }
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
  std::string bare;
  append_without_accents(name, bare);
  for (const char byte : fold_case(bare)) {
    if (is_digit(byte) || (byte >= 'a' && byte <= 'z') || byte == '_') plain += byte;
    if (byte == ' ' && !plain.ends_with('_')) plain += '_';
  }
  return plain.empty() || is_digit(plain[0]) ? "_" + plain : plain;
}

void name_columns(CsvFile& file, const SampledRecord& header, const ReadOptions& options) {
  const size_t width = options.columns.empty() ? header.cells.size() : options.columns.size();
  if (options.csv.names.size() > width || options.csv.types_by_position.size() > width)
    fail(ErrorKind::Binder, "The options name more columns than the {} that '{}' has", width,
         file.input->path());
  for (size_t column = 0; column < width; ++column) {
    std::string name = !options.columns.empty()            ? options.columns[column].name
                       : column < options.csv.names.size() ? options.csv.names[column]
                       : file.has_header                   ? header.cells[column].text
                                                           : "";
    file.is_nameless.push_back(file.has_header && name.empty());
    if (name.empty()) name = fmt::format("column{:0{}}", column, fmt::formatted_size("{}", width - 1));
    file.names.push_back(options.csv.normalizes_names ? normalized_name(name) : std::move(name));
  }
  make_names_distinct(file.names);
}

void find_unordered_dates(CsvFile& file, const CsvHypothesis& guess) {
  const TableProfile profile(*guess.sample, guess.top);
  for (size_t column = 0; column < std::min(file.names.size(), profile.columns.size()); ++column) {
    const size_t dates = profile.columns[column].count(CellKind::Date);
    if (!are_nearly_all(dates, profile.columns[column].value_count() - dates)) continue;
    for (const size_t row : profile.rows) {
      const std::vector<SampledRecord::Cell>& cells = guess.sample->records()[row].cells;
      if (column >= cells.size() || guess.sample->kinds(row)[column] != CellKind::Date ||
          orders_as_text(cells[column].text))
        continue;
      file.unordered_dates.emplace_back(file.names[column], cells[column].text);
      break;
    }
  }
}

}  // namespace

std::shared_ptr<CsvFile> sniff_csv_file(InputFilePtr input, const ReadOptions& options,
                                        std::span<const uint64_t> excerpts) {
  const auto held = input->hold({{0, 8 * kSniffedBytes}});
  const auto file = std::make_shared<CsvFile>(std::move(input),
                                              options.most_record_bytes.value_or(kDefaultMostCsvRecordBytes));
  const CsvOptions& given = options.csv;
  skip_lines(*file, given.skipped_lines.value_or(0));
  skip_footer(*file, given.footer_lines.value_or(0));
  const CellJudge judge(options.conventions, CellJudge::Source::Delimited);
  const CsvHypothesis guess = guess_csv(*file, excerpts, options, judge);
  file->dialect = guess.sample->dialect();
  if (guess.sample->records().empty()) {
    file->records.end = file->records.begin;
    if (!options.columns.empty()) name_columns(*file, {}, options);
    return file;
  }

  const SampledRecord& top = guess.top_record();
  const auto rows = std::span(guess.sample->records()).subspan(guess.top);
  file->has_header = guess.has_header;
  if (guess.top > 0) file->records.begin = top.range.begin;
  const size_t padded = std::ranges::count_if(rows, &SampledRecord::is_padded);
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
  find_unordered_dates(*file, guess);
  if (!given.skips_empty_rows) drop_cleared_rows(*file);
  if (file->has_header && !given.has_header && !given.skipped_lines && !given.is_all_text &&
      !options.ignores_errors)
    refuse_second_header(*file, guess);
  if (!given.footer_lines && !given.is_all_text) refuse_totals(*file);
  return file;
}

}  // namespace thresher
