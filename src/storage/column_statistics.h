#pragma once

#include "kernels/distinct_sketch.h"
#include "scan/morsel_source.h"

namespace thresher {

/// Returns the exact statistics of `count` rows, however many, and sketches their distinct values. The vector
/// is flat with that many entries, or a dictionary. A string that is too long to keep is left unknown as a
/// bound, and of a nested column only the NULLs are counted.
ColumnStatistics compute_statistics(const Vector& column, size_t count, DistinctSketch& sketch);

/// Sums up the statistics of one column over consecutive row groups.
class SummaryBuilder {
 public:
  void add(uint64_t row_count, const ColumnStatistics& part, const DistinctSketch& sketch);
  void add_sketch(const DistinctSketch& sketch) { distinct_.merge(sketch); }
  ColumnSummary finish() const;

 private:
  ColumnStatistics total_{.null_count = 0, .is_exact = true, .order = ValueOrder::StrictlyAscending};
  uint64_t value_count_ = 0;
  DistinctCounter distinct_;
};

}  // namespace thresher
