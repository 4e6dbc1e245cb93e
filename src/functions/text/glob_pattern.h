#pragma once

#include <string_view>

namespace thresher {

/// `*` matches any characters, `?` one, `[a-c]` one of a set and `[!a-c]` one outside it. A backslash takes
/// the next character literally. A malformed pattern matches nothing.
bool matches_glob(std::string_view text, std::string_view pattern);

}  // namespace thresher
