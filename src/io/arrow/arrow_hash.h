#pragma once

#include <cstdint>

#include "io/arrow/table_layout.h"
#include "thresher/hasher.h"

namespace thresher {

/// Hashes the rows of struct arrays whose children are the key columns. Releases no schema or array.
class ArrowKeys {
 public:
  explicit ArrowKeys(const ArrowSchema& schema) : table_(schema, "The Arrow data to hash") {}

  /// Sets hashes[i] to what `hash_keys` gives for row i.
  void hash(const ArrowArray& keys, const Hasher& hasher, uint64_t seed, uint64_t* hashes) const;

 private:
  TableLayout table_;
};

inline void hash_arrow(const ArrowSchema& schema, const ArrowArray& keys, const Hasher& hasher, uint64_t seed,
                       uint64_t* hashes) {
  ArrowKeys(schema).hash(keys, hasher, seed, hashes);
}

}  // namespace thresher
