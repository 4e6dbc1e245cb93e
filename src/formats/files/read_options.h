#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/files/file_format.h"
#include "types/logical_type.h"
#include "types/time_zone.h"

namespace thresher {

/// How numbers and dates are spelled, as far as the user has said.
struct TextConventions {
  std::string date_format;
  std::string timestamp_format;
  /// 0 unless given.
  char decimal_separator = 0;
  bool has_thousands = false;
  /// The zone of a time that has no offset, in a column where others have one.
  TimeZone zone;

  void serialize(auto& archive) {
    archive(date_format, timestamp_format, decimal_separator, has_thousands, zone);
  }
};

/// What the user has said about a CSV file. An option that is absent is guessed.
struct CsvOptions {
  std::optional<std::string> separator;
  /// 0 for none.
  std::optional<char> quote;
  std::optional<char> escape;
  std::optional<char> comment;
  std::optional<bool> has_header;
  std::optional<size_t> skipped_lines;
  /// The lines to skip at the end, not counting blank ones.
  std::optional<size_t> footer_lines;
  std::optional<bool> trims;
  std::optional<bool> skips_empty_rows;
  std::vector<std::string> null_texts;
  bool allows_quoted_nulls = true;
  bool pads_with_nulls = false;
  bool is_all_text = false;
  bool normalizes_names = false;
  /// The names of the first columns.
  std::vector<std::string> names;
  std::vector<LogicalType> types_by_position;
  std::vector<Field> types_by_name;
  std::vector<std::string> never_null;
  /// The only types, besides VARCHAR, that may be inferred. Empty for all.
  std::vector<LogicalType> candidate_types;

  void serialize(auto& archive) {
    archive(separator, quote, escape, comment, has_header, skipped_lines, footer_lines, trims,
            skips_empty_rows, null_texts, allows_quoted_nulls, pads_with_nulls, is_all_text, normalizes_names,
            names, types_by_position, types_by_name, never_null, candidate_types);
  }
};

struct JsonOptions {
  std::optional<bool> is_array;
  /// Whether the keys of objects become columns.
  std::optional<bool> has_records;
  /// Deeper values stay JSON.
  size_t most_depth = LogicalType::kMaxDepth / 2 - 1;
  /// An object with more distinct keys is a map.
  size_t most_keys = 200;

  void serialize(auto& archive) { archive(is_array, has_records, most_depth, most_keys); }
};

/// Says which files a table is and how to read them, in plain data.
struct ReadOptions {
  std::vector<std::string> paths;
  /// Null if the first file is to tell.
  const FileFormat* format = nullptr;

  bool unites_by_name = false;
  /// The name of a column with each row's path, if one is wanted.
  std::string filename_column;
  std::optional<bool> has_partitions;
  std::vector<Field> partition_types;
  bool guesses_partition_types = true;

  /// Options that only the format knows, which it has turned into bytes with `to_bytes`. Empty for defaults.
  std::string format_options;
  /// How many columns those options add after each file's own. They stay last when files are united by name.
  size_t added_columns = 0;

  // The rest is for text formats.

  /// All the columns, if they are given.
  std::vector<Field> columns;
  /// Empty for UTF-8.
  std::string encoding;
  bool ignores_errors = false;
  /// Whether to look at every row before choosing types.
  bool samples_all = false;
  /// Bounds what a quote that is never closed can cost.
  std::optional<size_t> most_record_bytes;
  TextConventions conventions;
  CsvOptions csv;
  JsonOptions json;

  /// Only what reading one file depends on.
  void serialize(auto& archive) {
    archive(unites_by_name, format_options, columns, encoding, ignores_errors, most_record_bytes, conventions,
            csv, json);
  }
};

}  // namespace thresher
