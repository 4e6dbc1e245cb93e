#pragma once

#include <cstddef>
#include <cstdint>

#include "vector/string_view.h"

namespace thresher {

/// Loops over strings that read each with a masked load, and so take no branch on a size of up to 64 bytes.
struct MaskedText {
  /// Writes the number of characters of each string.
  void (*count_characters)(const StringView* strings, size_t count, int64_t* lengths);
  /// Clears same[i] unless left[left_entries[i]] equals right[right_entries[i]]. With `is_far`, it prefetches
  /// the text of the right strings.
  void (*match)(const StringView* left, const uint32_t* left_entries, const StringView* right,
                const uint32_t* right_entries, size_t count, bool is_far, uint8_t* same);
};

/// Null unless this CPU has masked loads of bytes.
const MaskedText* masked_text();

}  // namespace thresher
