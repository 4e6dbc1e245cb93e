#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace thresher {

/// Lists the positions below `count` by their tags: those with the tag ids[k] go, ascending, from
/// positions[starts[k]] to positions[starts[k + 1]]. Those with any other tag are left out. The ids are
/// distinct, and `positions` has room for `count` and is padded as a `Buffer` is.
void group_by_tag(const uint8_t* tags, size_t count, std::span<const uint8_t> ids, uint32_t* positions,
                  uint32_t* starts);

}  // namespace thresher
