#include "formats/parquet/writer_name.h"

#include <fmt/core.h>

#include <string>

#include "base/version.h"

namespace thresher::parquet {

std::string_view writer_name() {
  static const std::string name =
      fmt::format("Thresher version {} (build {})", version_number(), source_commit());
  return name;
}

}  // namespace thresher::parquet
