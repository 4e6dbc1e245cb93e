#include <algorithm>

#include "base/memory_size.h"
#include "base/names.h"
#include "formats/files/file_access.h"
#include "formats/files/named_options.h"
#include "formats/files/stated_schema_reader.h"
#include "formats/parquet/field_id_options.h"
#include "formats/parquet/parquet_encoder.h"
#include "formats/parquet/parquet_table.h"
#include "types/archive.h"
#include "types/value_text.h"

namespace thresher {

namespace {

void take_parquet_read_options(std::string_view /*function*/, NamedOptions& given, ReadOptions& options) {
  const ParquetOptions own{given.take_flag({"binary_as_string"}).value_or(false),
                           given.take_flag({"file_row_number"}).value_or(false), take_schema_option(given)};
  if (!own.schema.empty() && options.unites_by_name)
    given.refuse("the place of union_by_name: leave one of them out");
  const auto is_row_number = [](const MappedColumn& column) {
    return same_name(column.field.name, kRowNumberColumn);
  };
  if (own.numbers_rows && std::ranges::any_of(own.schema, is_row_number))
    given.refuse("names other than file_row_number, if that option is set");
  given.ignore({"can_have_nan", "explicit_cardinality", "compression"});
  options.format_options = to_bytes(own);
  options.added_columns = own.numbers_rows ? 1 : 0;
}

TablePtr open_parquet_file(const FileEntry& file, const ReadOptions& options, FileAccess& access) {
  const std::string& own = options.format_options;
  return open_parquet(access.open_seekable(file),
                      own.empty() ? ParquetOptions() : from_bytes<ParquetOptions>(own));
}

void take_parquet_write_options(NamedOptions& given, WriteOptions& options) {
  take_compression(given, {"none", "uncompressed", "snappy", "gzip", "zstd", "brotli", "lz4", "lz4_raw"},
                   "snappy", options);
  if (options.compression == "lz4") options.compression = "lz4_raw";
  options.group_rows = given.take_integer({"row_group_size", "chunk_size"}, 1).value_or(options.group_rows);
  if (const std::optional<Value> size = given.take({"row_group_size_bytes"})) {
    options.group_bytes = parse_memory_size(value_text(*size)).value_or(0);
    if (options.group_bytes == 0) given.refuse("a size such as '64MB'");
  }
  given.ignore({"parquet_version", "dictionary_size_limit", "string_dictionary_page_size_limit",
                "dictionary_compression_ratio_threshold", "write_bloom_filter",
                "bloom_filter_false_positive_ratio"});
  options.field_ids = take_field_ids_option(given, options.fields);
  const std::optional<Value> pairs = given.take({"kv_metadata"});
  if (!pairs) return;
  if (pairs->type().id() != TypeId::Struct || pairs->is_null())
    given.refuse("a struct, such as {owner: 'sales'}");
  for (size_t i = 0; i < pairs->children().size(); ++i) {
    const Value& value = pairs->children()[i];
    options.metadata.push_back(pairs->type().children()[i].name);
    options.metadata.push_back(value.type().id() == TypeId::Blob && !value.is_null() ? value.as_string()
                                                                                     : value_text(value));
  }
}

/// Only the values tell which form of intervals holds them, and all the files of a table must have the same.
bool try_next_interval_form(WriteOptions& options) {
  if (options.interval_form == IntervalForm::Parts ||
      std::ranges::none_of(options.fields, has_intervals, &Field::type))
    return false;
  options.interval_form =
      options.interval_form == IntervalForm::Parquet ? IntervalForm::Duration : IntervalForm::Parts;
  return true;
}

}  // namespace

FileFormat parquet_format() {
  return {.name = "parquet",
          .extensions = {".parquet", ".pq"},
          .read_functions = {"read_parquet", "parquet_scan"},
          .states_row_count = true,
          .recognizes = [](std::string_view head) { return head.starts_with("PAR1"); },
          .take_read_options = take_parquet_read_options,
          .make_reader = [] { return make_stated_schema_reader(open_parquet_file); },
          .written_type = parquet_storage_type,
          .shreds_variants = true,
          .take_write_options = take_parquet_write_options,
          .make_encoder = make_parquet_encoder,
          .widen_write_options = try_next_interval_form};
}

}  // namespace thresher
