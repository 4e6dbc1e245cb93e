#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "types/value.h"

namespace thresher {

/// The keys and values of the folders named `key=value` in a path. A value is absent for NULL.
std::map<std::string, std::optional<std::string>> partition_values(std::string_view folder);

/// The name of such a folder. Only letters, digits and `-_.~` stand for themselves, so it is one name and
/// never "..".
std::string partition_folder(std::string_view key, const std::optional<std::string>& value);

}  // namespace thresher
