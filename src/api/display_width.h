#pragma once

#include <cstddef>
#include <string_view>

namespace thresher {

/// The terminal cells that UTF-8 text takes. A byte that is not UTF-8 takes one.
size_t display_width(std::string_view text);

}  // namespace thresher
