#include "formats/files/file_access.h"
#include "formats/files/named_options.h"
#include "formats/files/stated_schema_reader.h"
#include "formats/xlsx/cell_table.h"
#include "formats/xlsx/sheet_encoder.h"
#include "formats/xlsx/sheet_reader.h"
#include "kernels/utf8.h"
#include "types/archive.h"

namespace thresher {

namespace {

void take_xlsx_read_options(std::string_view /*function*/, NamedOptions& given, ReadOptions& options) {
  xlsx::SheetOptions own{given.take_text({"sheet"})};
  if (std::optional<std::string> range = given.take_text({"range"})) {
    std::erase(*range, '$');
    own.range = xlsx::CellRange::parse(*range);
    if (!own.range) given.refuse("a range of cells, such as 'B2:F100', 'B:F' or 'B2:'");
  }
  own.has_header = given.take_flag({"header"});
  own.skips_empty_rows = given.take_flag({"skip_empty_rows"});
  own.stops_at_empty_row = given.take_flag({"stop_at_empty"}).value_or(false);
  own.fills_merged = given.take_flag({"fill_merged"}).value_or(false);
  own.is_all_text = given.take_flag({"all_varchar"}).value_or(false);
  own.ignores_errors = given.take_flag({"ignore_errors"}).value_or(false);
  options.format_options = to_bytes(own);
}

TablePtr open_xlsx_file(const FileEntry& file, const ReadOptions& options, FileAccess& access) {
  const std::string& own = options.format_options;
  return xlsx::open_sheet(access.open(file),
                          own.empty() ? xlsx::SheetOptions() : from_bytes<xlsx::SheetOptions>(own));
}

void take_xlsx_write_options(NamedOptions& given, WriteOptions& options) {
  constexpr size_t kLongestSheetName = 31;
  options.has_header = given.take_flag({"header"}).value_or(true);
  const std::string& sheet = options.sheet = given.take_text({"sheet"}).value_or("Sheet1");
  if (sheet.empty() || count_characters(sheet) > kLongestSheetName || sheet.starts_with('\'') ||
      sheet.ends_with('\'') || sheet.find_first_of("[]:*?/\\\t\n") != std::string::npos)
    given.refuse("a name of 1 to 31 characters, without []:*?/\\ or an apostrophe at either end");
  // The XML of a row is many times its size.
  options.group_rows = std::max<size_t>((1 << 17) / options.fields.size(), 1);
}

}  // namespace

FileFormat xlsx_format() {
  return {.name = "xlsx",
          .extensions = {".xlsx"},
          .read_functions = {"read_xlsx"},
          .states_row_count = true,
          .recognizes = [](std::string_view head) { return head.starts_with("PK\3\4"); },
          .take_read_options = take_xlsx_read_options,
          .make_reader = [] { return make_stated_schema_reader(open_xlsx_file, xlsx::numeric_texts_of); },
          .written_type = xlsx::cell_type_for,
          .take_write_options = take_xlsx_write_options,
          .make_encoder = xlsx::make_sheet_encoder};
}

}  // namespace thresher
