#pragma once

#include "formats/files/read_options.h"
#include "stores/staged_folder.h"

namespace thresher {

/// How a Parquet file holds intervals, from the form that most programs read to the one that holds them all.
enum class IntervalForm : uint8_t {
  Parquet,   ///< The format's own: months, days and milliseconds, none of them negative.
  Duration,  ///< Arrow's, for intervals without months.
  Parts,     ///< 16 bytes: the months, the days and the ticks, as little-endian integers.
};

/// Says where rows go and in what form, in plain data.
struct WriteOptions {
  std::string path;
  /// The name of a `FileFormat`.
  std::string format;
  /// The extension by which the format was chosen, through FORMAT or the path.
  std::string extension;
  /// The name of a codec; empty for none.
  std::string compression;
  std::optional<int> compression_level;
  /// The rows of a Parquet row group or an Arrow record batch.
  size_t group_rows = 122'880;
  /// The bytes in memory at which such a group ends sooner.
  size_t group_bytes = SIZE_MAX;

  /// The columns that each file has.
  std::vector<Field> fields;
  /// The columns that name folders. Each row has their text after its fields, and rows come sorted by that.
  std::vector<std::string> partition_keys;
  ExistingFiles existing = ExistingFiles::Refuse;
  /// Whether the path is a folder even without partitions.
  bool is_folder = false;
  /// In a folder, about how large a file grows before the next is started. 0 for no limit.
  uint64_t file_bytes = 0;
  /// The names of files in a folder, with `{i}` or `{uuid}` in it, and their extension. Empty for the usual
  /// ones.
  std::string file_pattern, file_extension;
  bool returns_files = false;
  /// Otherwise the files go straight into the folder, under the `file_pattern`, for a commit of a lake table.
  bool is_staged = true;

  // For CSV.
  std::string separator = ",";
  char quote = '"';
  char escape = '"';
  std::string line_break = "\n";
  std::string null_text;
  bool has_header = true;
  /// Empty, or a flag for each field.
  std::vector<bool> is_always_quoted;
  bool escapes_formulas = false;

  // For Parquet.
  IntervalForm interval_form = IntervalForm::Parquet;
  /// Empty, or an entry for each field, list item, map key and map value, depth first.
  std::vector<std::optional<int32_t>> field_ids;
  /// For the footer: keys and values in turn.
  std::vector<std::string> metadata;

  /// For Excel.
  std::string sheet;

  /// For JSON.
  bool is_array = false;
  TimeZone zone;

  /// Whether it asks for what the tasks of a cluster cannot do apart.
  bool needs_one_writer() const { return file_bytes > 0 || !file_pattern.empty() || returns_files; }

  void serialize(auto& archive) {
    archive(path, format, extension, compression, compression_level, group_rows, group_bytes, fields,
            partition_keys, existing, separator, quote, escape, line_break, null_text, has_header,
            is_always_quoted, escapes_formulas, sheet, is_array, zone, interval_form, field_ids, is_folder,
            file_extension, metadata, file_bytes);
  }
};

}  // namespace thresher
