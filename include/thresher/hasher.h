#pragma once

#include <cstdint>
#include <string_view>

namespace thresher {

/// Folds the parts of a key into a running hash. The engine reduces a value of any type to 64-bit words and
/// byte strings, alike for values that are the same key; a hasher decides only how they are mixed. Derive
/// from it to plug in your own. Its functions must be pure, and may be called from many threads at once.
class Hasher {
 public:
  virtual ~Hasher() = default;

  /// The hash before a row's first column.
  virtual uint64_t start(uint64_t seed) const = 0;
  virtual uint64_t fold_word(uint64_t hash, uint64_t word) const = 0;
  virtual uint64_t fold_bytes(uint64_t hash, std::string_view bytes) const = 0;
};

/// For tables inside one process. Its values differ between CPUs and between releases.
[[gnu::visibility("default")]] const Hasher& fast_hasher();

/// For partitioning: well mixed, and the same on every machine and in every release. It is not cryptographic.
[[gnu::visibility("default")]] const Hasher& stable_hasher();

}  // namespace thresher
