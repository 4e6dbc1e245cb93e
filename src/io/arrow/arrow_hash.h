#pragma once

#include <cstdint>

#include "thresher/hasher.h"

struct ArrowArray;
struct ArrowSchema;

namespace thresher {

/// Sets hashes[i] to what `hash_keys` gives for row i of a struct array, whose children are the key columns.
/// Borrows both structures, and releases neither.
void hash_arrow(const ArrowSchema& schema, const ArrowArray& keys, const Hasher& hasher, uint64_t seed,
                uint64_t* hashes);

}  // namespace thresher
