#pragma once

#include <span>

#include "formats/csv/csv_records.h"
#include "formats/files/read_options.h"

namespace thresher {

/// A CSV file whose dialect and header are known.
class CsvFile final : public TextFile {
 public:
  using TextFile::TextFile;
  size_t guess_start(std::string_view text, size_t from) const override {
    return guess_csv_start(dialect, text, from);
  }

  void serialize(auto& archive) {
    TextFile::serialize(archive);
    archive(dialect.separator, dialect.quote, dialect.escape, dialect.comment, dialect.trims, skipped_lines,
            has_header, line_break, names, is_nameless);
  }

  CsvDialect dialect;
  /// The number of lines above the header.
  size_t skipped_lines = 0;
  bool has_header = false;
  std::string line_break = "\n";
  /// The column names, one for each cell of a record. There are none if the file is empty.
  std::vector<std::string> names;
  /// Whether the header leaves each column without a name. Such a column is ignored unless it has values.
  std::vector<bool> is_nameless;
  /// The names of the columns whose sample is nearly all dates, each with one that does not order as text.
  std::vector<std::pair<std::string, std::string>> unordered_dates;
};

/// Guesses what the options leave open, from the start of the file and from the records that start at
/// `excerpts`, which ascend.
std::shared_ptr<CsvFile> sniff_csv_file(InputFilePtr input, const ReadOptions& options,
                                        std::span<const uint64_t> excerpts = {});

}  // namespace thresher
