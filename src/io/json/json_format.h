#pragma once

#include "io/files/file_format.h"

namespace thresher {

std::unique_ptr<const FileFormat> learn_json(const Lesson& lesson);

}  // namespace thresher
