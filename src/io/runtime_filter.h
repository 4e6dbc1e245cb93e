#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include "kernels/key_set.h"

namespace thresher {

class SharedTopBound;

/// What a finished join build knows of one key column: rows with other keys, or a NULL, cannot match.
/// It is filled before the scans that hold it start, and may stay blank.
struct RuntimeFilter {
  /// The rows of the scans that hold it.
  double scanned_rows = 0;
  std::optional<IntegerRange> range;
  /// At most one of these two.
  std::shared_ptr<const KeyBitmap> bitmap;
  std::shared_ptr<const BloomFilter> bloom;

  /// In place of all that, the filter may come from a top-N. This one tightens while the scans run.
  std::shared_ptr<SharedTopBound> top;
};

}  // namespace thresher
