#pragma once

#include <string_view>

namespace thresher {

/// As in "0.1.0".
std::string_view version_number();
/// The commit at which the build was configured, or "unknown".
std::string_view source_commit();
/// As in "linux_amd64".
std::string_view platform_name();

}  // namespace thresher
