#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "thresher/hasher.h"
#include "thresher/result.h"
#include "thresher/selection.h"

// Hashing and partitioning of Arrow data, by the keys that SQL groups and joins by. Within one SQL type,
// values that are the same key hash alike whatever their layout: dictionary or not, sliced or not, sparse or
// dense. NULL is a key, every NaN is one key, and -0.0 is 0.0. A union's row hashes as its member's value
// would alone.
//
// These functions work on the calling thread, and any number may run at once. They raise InvalidInput for an
// array whose offsets, indices or type ids are out of range.

namespace thresher {

/// Sets `hashes[i]` to the hash of row i. `keys` is a struct array whose children are the key columns, as a
/// record batch is, with as many rows as `hashes` has. It is only borrowed.
[[gnu::visibility("default")]] void hash_rows(const ArrowSchema& schema, const ArrowArray& keys,
                                              std::span<uint64_t> hashes, uint64_t seed = 0,
                                              const Hasher& hasher = stable_hasher());

/// For each of `count` partitions, 1 to 65,536, the positions of its rows in `keys`, which is as above. A row
/// belongs to partition floor(hash * count / 2^64).
[[gnu::visibility("default")]] std::vector<Selection> partition_rows(const ArrowSchema& schema,
                                                                     const ArrowArray& keys, size_t count,
                                                                     uint64_t seed = 0,
                                                                     const Hasher& hasher = stable_hasher());

/// Copies the rows of a stream of struct arrays into those partitions, by the columns that `keys` names, and
/// keeps their order within each. Reads the stream to its end and releases it, even on an error.
[[gnu::visibility("default")]] std::vector<Result> partition(ArrowArrayStream& stream,
                                                             const std::vector<std::string>& keys,
                                                             size_t count, uint64_t seed = 0,
                                                             const Hasher& hasher = stable_hasher());

}  // namespace thresher
