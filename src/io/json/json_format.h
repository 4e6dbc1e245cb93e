#pragma once

#include "io/files/file_format.h"

namespace thresher {

std::unique_ptr<FileFormat> learn_json(const Lesson& lesson);
std::unique_ptr<FileFormat> blank_json_format();

}  // namespace thresher
