#include "formats/files/file_format.h"

#include <algorithm>

#include "base/names.h"
#include "stores/http/url.h"

// Declares the function that defines a format, and calls it.
#define THRESHER_FORMAT(definition) \
  [] {                              \
    extern FileFormat definition(); \
    return definition();            \
  }()

namespace thresher {

std::span<const FileFormat> file_formats() {
  static const FileFormat formats[] = {
      THRESHER_FORMAT(parquet_format), THRESHER_FORMAT(arrow_ipc_format), THRESHER_FORMAT(avro_format),
      THRESHER_FORMAT(xlsx_format),    THRESHER_FORMAT(json_format),      THRESHER_FORMAT(csv_format),
  };
  return formats;
}

const FileFormat& format_named(std::string_view name) {
  return *std::ranges::find(file_formats(), name, &FileFormat::name);
}

const FileFormat* format_of_path(std::string_view path) {
  const std::string extension = data_extension(path);
  for (const FileFormat& format : file_formats()) {
    if (std::ranges::count(format.extensions, extension) > 0) return &format;
  }
  return nullptr;
}

std::string data_extension(std::string_view path) {
  if (path.starts_with("http://") || path.starts_with("https://")) path = UrlParts(path).path;
  std::string name = fold_case(path.substr(path.rfind('/') + 1));
  if (name.ends_with(".gz") || name.ends_with(".zst")) name.resize(name.rfind('.'));
  return name.substr(std::min(name.rfind('.'), name.size()));
}

}  // namespace thresher
