#pragma once

#include <string_view>

namespace thresher {

/// Whether the word, in either case, is a keyword of DuckDB's dialect, reserved or not. Such a name is shown
/// in quotes in a type or in the name of a result column.
bool is_keyword(std::string_view word);

}  // namespace thresher
