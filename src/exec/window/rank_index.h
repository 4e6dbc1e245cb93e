#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/array.h"

namespace thresher {

/// Finds the k-th smallest of the numbers in some ranges of places, in one step for each bit of a number: a
/// wavelet matrix, after Claude, Navarro and Ordóñez.
class RankIndex {
 public:
  struct Range {
    uint32_t begin, end;
  };

  /// The numbers are all below their count.
  explicit RankIndex(Array<uint32_t> numbers);

  /// `k` counts from 0, and is below the size of the ranges, which are used up.
  uint32_t kth(std::span<Range> ranges, uint32_t k) const;

 private:
  struct Block {
    uint32_t bits;
    uint32_t ones_before;
  };

  /// One bit of each number. The next level has those whose bit is 0 first, in the same order.
  struct Level {
    Array<Block> blocks;
    uint32_t zeros;

    uint32_t ones_before(uint32_t place) const;
  };

  /// From the highest bit down.
  std::vector<Level> levels_;
};

}  // namespace thresher
