#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vector/vector.h"

namespace thresher {

/// Hashes keys for tables inside the process: hashes[i] is of row rows[i] of the columns that `channels`
/// names. Keys that are the same hash alike, whatever their encoding; NULL is a key.
void hash_keys(std::span<const Vector> columns, std::span<const size_t> channels, Rows rows,
               uint64_t* hashes);

/// Leaves only a few distinct hashes, so that tests make tables compare unequal keys.
void make_hashes_collide(uint64_t* hashes, size_t count);

}  // namespace thresher
