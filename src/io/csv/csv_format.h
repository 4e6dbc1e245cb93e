#pragma once

#include "io/files/file_format.h"

namespace thresher {

std::unique_ptr<FileFormat> learn_csv(const Lesson& lesson);
std::unique_ptr<FileFormat> blank_csv_format();

/// What `sniff_csv` shows of the lesson's first file: a name and a value for each column of its one row.
std::vector<std::pair<std::string, Value>> describe_csv(const Lesson& lesson);

}  // namespace thresher
