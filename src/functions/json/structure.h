#pragma once

#include <functional>
#include <string_view>

#include "types/logical_type.h"

namespace thresher {

/// The type that a structure such as `{"a": ["INTEGER"]}` describes. `type_named` reads its strings.
LogicalType type_of_json_structure(std::string_view structure,
                                   const std::function<LogicalType(std::string_view)>& type_named);

}  // namespace thresher
