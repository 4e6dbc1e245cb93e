#include <fmt/core.h>

#include <algorithm>

#include "formats/csv/csv_encoder.h"
#include "formats/csv/csv_reader.h"
#include "formats/text/text_options.h"

namespace thresher {

namespace {

/// Reads `\t` as a tab.
std::optional<std::string> take_separator(NamedOptions& options) {
  const std::optional<std::string> separator = options.take_text({"delim", "sep", "delimiter", "separator"});
  if (separator && (separator->empty() || separator->find_first_of("\r\n") != std::string::npos))
    options.refuse("characters other than line breaks");
  return separator == "\\t" ? "\t" : separator;
}

void take_csv_read_options(std::string_view /*function*/, NamedOptions& given, ReadOptions& options) {
  take_text_read_options(given, options);
  const bool detects = given.take_flag({"auto_detect"}).value_or(true);
  CsvOptions& csv = options.csv;
  csv.separator = take_separator(given);
  csv.quote = given.take_character({"quote"});
  if (csv.quote && csv.separator && csv.separator->find(*csv.quote) != std::string::npos)
    given.refuse("a character that is not in the delimiter");
  csv.escape = given.take_character({"escape"});
  csv.comment = given.take_character({"comment"});
  csv.has_header = given.take_flag({"header"});
  csv.skipped_lines = given.take_integer({"skip"}, 0);
  csv.footer_lines = given.take_integer({"skip_footer"}, 0);
  csv.trims = given.take_flag({"trim"});
  csv.skips_empty_rows = given.take_flag({"skip_empty_rows"});
  csv.null_texts = given.take_texts({"nullstr", "null"});
  csv.allows_quoted_nulls = given.take_flag({"allow_quoted_nulls"}).value_or(true);
  csv.pads_with_nulls = given.take_flag({"null_padding"}).value_or(false);
  csv.is_all_text = given.take_flag({"all_varchar"}).value_or(!detects);
  csv.normalizes_names = given.take_flag({"normalize_names"}).value_or(false);
  csv.names = given.take_texts({"names", "column_names"});
  csv.never_null = given.take_texts({"force_not_null"});
  if (const std::optional<Value> types = given.take({"types", "dtypes", "column_types"});
      types && types->type().id() == TypeId::List) {
    for (const Value& name : types->children()) csv.types_by_position.push_back(given.as_type(name));
  } else {
    csv.types_by_name = given.as_fields(types);
  }
  for (const std::string& name : given.take_texts({"auto_type_candidates"})) {
    using enum TypeId;
    constexpr TypeId kInferred[] = {Null, Boolean,   BigInt,      Double, Date,
                                    Time, Timestamp, TimestampTz, Varchar};
    if (std::ranges::count(kInferred,
                           csv.candidate_types.emplace_back(given.as_type(Value::string(name))).id()) == 0)
      given.refuse("some of BOOLEAN, BIGINT, DOUBLE, DATE, TIME, TIMESTAMP, TIMESTAMPTZ and VARCHAR");
    options.samples_all = true;
  }
  char& point = options.conventions.decimal_separator;
  point = given.take_choice({"decimal_separator"}, {".", ","}).value_or("")[0];
  if (const auto group = given.take_choice({"thousands"}, {".", ","})) {
    if (point == (*group)[0]) given.refuse("another character than decimal_separator");
    point = *group == "," ? '.' : ',';
    options.conventions.has_thousands = true;
  }
  // Any line ending is read, and the rows of a file always in parallel.
  given.take_text({"new_line"});
  given.ignore({"parallel", "buffer_size", "files_to_sniff", "strict_mode"});
  if (detects) return;
  csv.separator = csv.separator.value_or(",");
  csv.quote = csv.quote.value_or('"');
  csv.comment = csv.comment.value_or(0);
  csv.has_header = csv.has_header.value_or(false);
  csv.skipped_lines = csv.skipped_lines.value_or(0);
  csv.footer_lines = csv.footer_lines.value_or(0);
}

void take_csv_write_options(NamedOptions& given, WriteOptions& options) {
  take_text_compression(given, options);
  const bool is_tsv = options.extension == ".tsv" || data_extension(options.path) == ".tsv";
  options.separator = take_separator(given).value_or(is_tsv ? "\t" : ",");
  options.quote = given.take_character({"quote"}).value_or('"');
  if (options.quote == 0 || options.separator.find(options.quote) != std::string::npos)
    given.refuse("a character that keeps the quote and the delimiter apart");
  options.escape = given.take_character({"escape"}).value_or(0);
  if (options.escape == 0) options.escape = options.quote;
  options.has_header = given.take_flag({"header"}).value_or(true);
  options.null_text = given.take_text({"nullstr", "null"}).value_or("");
  if (options.null_text.find_first_of(std::string{'\r', '\n', options.quote}) != std::string::npos ||
      options.null_text.find(options.separator) != std::string::npos)
    given.refuse("a string without the delimiter, the quote or a line break");
  if (const auto line_break = given.take_choice({"new_line"}, {"\\n", "\\r\\n", "\n", "\r\n"}))
    options.line_break = *line_break == "\\n" || *line_break == "\n" ? "\n" : "\r\n";
  options.escapes_formulas = given.take_flag({"escape_formulas"}).value_or(false);
  for (const std::string& name : given.take_texts({"force_quote"})) {
    options.is_always_quoted.resize(options.fields.size(), name == "*");
    if (name != "*") options.is_always_quoted[given.as_column(options.fields, name)] = true;
  }
}

}  // namespace

FileFormat csv_format() {
  return {.name = "csv",
          .extensions = {".csv", ".tsv"},
          .read_functions = {"read_csv", "read_csv_auto"},
          .is_text = true,
          .recognizes = [](std::string_view /*head*/) { return true; },
          .take_read_options = take_csv_read_options,
          .make_reader = make_csv_reader,
          .take_write_options = take_csv_write_options,
          .make_encoder = make_csv_encoder};
}

}  // namespace thresher
