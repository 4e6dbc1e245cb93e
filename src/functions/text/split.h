#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "vector/vector.h"

namespace thresher {

/// The first separator in a row's text that starts at or after a byte, as a part of that text.
using SeparatorFinder =
    std::function<std::optional<std::string_view>(size_t row, std::string_view text, size_t from)>;

/// Makes `result` the lists of the parts between separators. An empty separator falls between two characters.
void split_texts(const Vector& texts, size_t count, const SeparatorFinder& find, Vector& result);

}  // namespace thresher
