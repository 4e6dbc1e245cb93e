#include "formats/avro/avro_table.h"
#include "formats/files/file_access.h"
#include "formats/files/stated_schema_reader.h"

namespace thresher {

namespace {

TablePtr open_avro_file(const FileEntry& file, const ReadOptions& /*options*/, FileAccess& access) {
  return open_avro(access.open(file)).table;
}

}  // namespace

FileFormat avro_format() {
  return {.name = "avro",
          .extensions = {".avro"},
          .read_functions = {"read_avro"},
          .states_row_count = true,
          .recognizes = [](std::string_view head) { return head.starts_with("Obj\1"); },
          .make_reader = [] { return make_stated_schema_reader(open_avro_file); }};
}

}  // namespace thresher
