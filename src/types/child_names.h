#pragma once

#include <optional>
#include <string_view>

#include "types/logical_type.h"

namespace thresher {

/// The child of a struct or a union with this name, in the same case if there is one.
std::optional<size_t> find_child(const LogicalType& type, std::string_view name);

}  // namespace thresher
