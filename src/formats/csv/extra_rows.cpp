#include "formats/csv/extra_rows.h"

#include <algorithm>
#include <set>

#include "formats/csv/column_profile.h"
#include "formats/files/format_reader.h"
#include "formats/text/cell_parser.h"
#include "formats/text/totals.h"

namespace thresher {

namespace {

bool is_unit(std::string_view text) {
  static constexpr std::string_view kUnits[] = {"$",   "€",  "£",  "¥",   "%",   "USD", "EUR",
                                                "GBP", "°C", "°F", "mm",  "cm",  "km",  "mg",
                                                "kg",  "ml", "ms", "kWh", "m/s", "km/h"};
  return std::ranges::count(kUnits, text) > 0 || (text.starts_with('[') && text.ends_with(']'));
}

/// Adds up each column, with both kinds of decimal mark, and keeps the last record apart.
class ColumnSums final : public RecordTaker {
 public:
  explicit ColumnSums(const CsvFile& file) : records_(file.dialect), sums_(file.names.size()), last_(sums_) {}

  size_t take(const TextWindow& window) override {
    const size_t taken = records_.split(window);
    for (size_t record = 0; record < records_.count(); ++record) {
      if (records_.is_blank(record)) continue;
      ++count_;
      last_offset_ = window.offset_of(records_.text(record).data());
      for (uint32_t column = 0; column < sums_.size(); ++column) {
        const std::string_view cell =
            column < records_.cell_count(record) ? without_padding(records_.value(record, column)) : "";
        for (size_t marks = 0; marks < kMarks.size(); ++marks) {
          sums_[column][marks] += std::exchange(last_[column][marks], 0);
          if (double number = 0; !cell.empty() && read_number(cell, kMarks[marks], number))
            last_[column][marks] = number;
        }
      }
    }
    return taken;
  }

  uint64_t last_offset() const { return last_offset_; }

  bool ends_with_sum() const {
    for (size_t column = 0; column < sums_.size() && count_ > 2; ++column) {
      for (size_t marks = 0; marks < kMarks.size(); ++marks) {
        if (is_total_of(last_[column][marks], sums_[column][marks])) return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::array<NumberMarks, 2> kMarks = {{{'.', ','}, {',', '.'}}};

  CsvRecords records_;
  std::vector<std::array<double, kMarks.size()>> sums_;
  std::vector<std::array<double, kMarks.size()>> last_;
  size_t count_ = 0;
  uint64_t last_offset_ = 0;
};

}  // namespace

void refuse_second_header(const CsvFile& file, const CsvHypothesis& guess) {
  const CsvSample& sample = *guess.sample;
  const size_t second = guess.top + 1;
  if (second + 1 >= sample.head_count() || std::ranges::any_of(sample.kinds(second), is_typed)) return;
  const SampledRecord& record = sample.records()[second];
  const TableProfile below(sample, second);
  std::set<std::string_view> words;
  for (size_t column = 0; column < record.cells.size(); ++column) {
    const ColumnProfile& profile = below.columns[column];
    if (sample.kinds(second)[column] == CellKind::Word && profile.value_count() > 0 &&
        profile.typed_count() == profile.value_count())
      words.insert(record.cells[column].text);
  }
  // One word, or the same in each column, is a value such as "pending".
  if (words.size() < 2 && std::ranges::none_of(words, is_unit)) return;
  const uint64_t line = file.lines_at({record.range.begin})[0];
  fail(
      ErrorKind::InvalidInput,
      "Cannot tell how to read '{}': line {} has {} above numbers or dates, and could be units, a second "
      "header or a row. Say which with skip = {} and the option names, with skip = {}, or with header = true",
      file.input->path(), line, quoted_excerpt(*words.begin()), line, line - 1);
}

void refuse_totals(const CsvFile& file) {
  constexpr uint64_t kLongestTotalsRow = 16 << 10;
  const uint64_t size = std::min(kLongestTotalsRow, file.records.end - file.records.begin);
  const std::string tail = file.input->read_text(file.records.end - size, size);
  const std::string filler = file.dialect.separator + file.dialect.quote + "\r\n ";
  std::string_view line = std::string_view(tail).substr(0, tail.find_last_not_of(filler) + 1);
  line.remove_prefix(line.find_last_of("\r\n") + 1);
  line.remove_prefix(std::min(line.find_first_not_of(filler), line.size()));
  if (!is_label_of_total(line.substr(0, line.find_first_of(file.dialect.separator + file.dialect.quote))))
    return;

  ColumnSums sums(file);
  try {
    TextWindow window;
    for (uint64_t position = file.records.begin; position < file.records.end;)
      file.advance(position, file.records.end, window, sums, false);
  } catch (const BadRecord&) {
    // Reading the rows will say what is wrong.
    return;
  }
  if (!sums.ends_with_sum()) return;
  fail(ErrorKind::InvalidInput,
       "Cannot tell how to read '{}': line {} has the totals of the rows above it, which a sum would count "
       "twice. Say whether to skip it with skip_footer = 1 or skip_footer = 0",
       file.input->path(), file.lines_at({sums.last_offset()})[0]);
}

}  // namespace thresher
