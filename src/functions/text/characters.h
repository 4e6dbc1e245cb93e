#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

#include "kernels/utf8.h"

namespace thresher {

inline int64_t length_of(std::string_view text) { return static_cast<int64_t>(count_characters(text)); }

/// Characters `first` up to `end`, counted from 0 and clamped to the text.
inline std::string_view characters(std::string_view text, int64_t first, int64_t end) {
  first = std::max<int64_t>(first, 0);
  if (end <= first) return {};
  text.remove_prefix(character_bytes(text, first));
  return end - first >= std::ssize(text) ? text : text.substr(0, character_bytes(text, end - first));
}

}  // namespace thresher
