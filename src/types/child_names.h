#pragma once

#include <optional>
#include <string_view>

#include "types/logical_type.h"

namespace thresher {

/// The child of a struct or a union with this name, in the same case if there is one.
std::optional<size_t> find_child(const LogicalType& type, std::string_view name);

/// Whether it is a struct whose fields have no names, as `row` makes.
bool is_tuple(const LogicalType& type);

}  // namespace thresher
