#pragma once

#include <map>

#include "scan/table.h"
#include "stores/input_file.h"

namespace thresher {

struct AvroFile {
  /// The fields of its records, or one column named `value` if it holds anything else.
  TablePtr table;
  std::map<std::string, std::string> metadata;
};

/// Reads the header of an object container file, and that of each of its blocks.
AvroFile open_avro(const InputFilePtr& file);

}  // namespace thresher
