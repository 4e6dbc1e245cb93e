#pragma once

#include <string>
#include <string_view>

#include "types/logical_type.h"

namespace thresher {

class Json;

// Types as the JSON that docs/format-definitions.md describes. They come back exactly, with their Arrow
// forms.

std::string write_type(const LogicalType& type);
/// Raises an IO error for anything that `write_type` does not write.
LogicalType read_type(std::string_view text);
/// The same for a part of a document, whose errors may be of any kind.
LogicalType read_type(Json value);

}  // namespace thresher
