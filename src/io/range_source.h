#pragma once

#include <cstdint>
#include <string>

#include "io/table_source.h"

namespace thresher {

/// Evenly spaced integers.
struct Progression {
  int64_t start;
  int64_t step;
  uint64_t count;

  /// `start`, `start + step`, ... up to `stop`, which counts only if `inclusive`. Raises for a step of 0.
  static Progression between(int64_t start, int64_t stop, int64_t step, bool inclusive);

  int64_t at(uint64_t index) const {
    return static_cast<int64_t>(static_cast<uint64_t>(start) + index * static_cast<uint64_t>(step));
  }
};

/// One BIGINT column.
TableSourcePtr make_range_source(std::string column_name, Progression numbers);

}  // namespace thresher
