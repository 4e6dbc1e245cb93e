#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>

#include <vector>
#include "kernels/key_set.h"
#include "types/value.h"

namespace thresher {

class BloomFilter;
class SharedTopBound;
struct ColumnStatistics;

/// What a finished join build knows of one key column: rows with other keys, or a NULL, cannot match.
/// It is filled before the scans that hold it start, and may stay blank.
struct RuntimeFilter {
  /// False only if no key lies within the bounds.
  bool may_have_key(const ColumnStatistics& column) const;

  /// The total rows of the scans that apply it, which tells how much building it may cost.
  double scanned_rows = 0;
  std::optional<IntegerRange> range;
  /// At most one of the bitmap and the Bloom filter is set.
  std::shared_ptr<const KeyBitmap> bitmap;
  std::shared_ptr<const BloomFilter> bloom;
  /// Whether the join relies on the scans to test every row, however few that removes.
  bool is_binding = false;
  /// Beside a Bloom filter, the keys in order if they are few.
  std::optional<std::vector<Value>> few_keys;

  /// Set, in place of the members above, if the filter comes from a top-N. It tightens while the scans run.
  std::shared_ptr<SharedTopBound> top;
};

}  // namespace thresher
