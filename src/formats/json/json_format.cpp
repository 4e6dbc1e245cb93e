#include "formats/json/json_encoder.h"
#include "formats/json/json_reader.h"
#include "formats/text/text_options.h"
#include "types/value_text.h"

namespace thresher {

namespace {

bool starts_as_json(std::string_view start) {
  std::string head(start);
  std::erase_if(head, [](char byte) {
    return static_cast<uint8_t>(byte) <= ' ' || static_cast<uint8_t>(byte) >= 0x80;
  });
  // A bracket alone is not enough: a line of a log may start with one too.
  return head.starts_with("{\"") || head.starts_with("{}") || head.starts_with("[{") ||
         head.starts_with("[[") || head.starts_with("[\"");
}

void take_json_read_options(std::string_view function, NamedOptions& given, ReadOptions& options) {
  take_text_read_options(given, options);
  // Whatever `columns` does not give is detected.
  given.ignore({"auto_detect", "maximum_sample_files"});
  JsonOptions& json = options.json;
  if (function.starts_with("read_ndjson")) json.is_array = false;
  const std::string format =
      given.take_choice({"format"}, {"auto", "array", "newline_delimited", "nd", "unstructured"})
          .value_or("auto");
  if (format != "auto") json.is_array = format == "array";
  if (const std::optional<Value> records = given.take({"records"});
      records && fold_case(value_text(*records)) != "auto") {
    json.has_records = fold_case(value_text(*records)) == "true";
    if (json.has_records == false && fold_case(value_text(*records)) != "false")
      given.refuse("true, false or 'auto'");
  }
  if (function.find("_objects") != std::string_view::npos) {
    json.has_records = false;
    options.columns = {{"json", TypeId::Json}};
  }
  // Here -1 stands for no limit.
  json.most_depth = std::min<size_t>(given.take_integer({"maximum_depth"}, -1).value_or(-1), json.most_depth);
  json.most_keys = given.take_integer({"map_inference_threshold"}, -1).value_or(json.most_keys);
}

void take_json_write_options(NamedOptions& given, WriteOptions& options) {
  take_text_compression(given, options);
  options.is_array = given.take_flag({"array"}).value_or(false);
}

}  // namespace

FileFormat json_format() {
  return {.name = "json",
          .extensions = {".json", ".ndjson", ".jsonl"},
          .read_functions = {"read_json", "read_json_auto", "read_ndjson", "read_ndjson_auto",
                             "read_json_objects", "read_json_objects_auto", "read_ndjson_objects"},
          .is_text = true,
          .recognizes = starts_as_json,
          .take_read_options = take_json_read_options,
          .make_reader = make_json_reader,
          .take_write_options = take_json_write_options,
          .make_encoder = make_json_encoder};
}

}  // namespace thresher
