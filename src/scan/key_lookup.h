#pragma once

#include <vector>

#include "scan/scan_plan.h"

namespace thresher {

struct ScanRequest;

/// Asks a table's key indexes where the rows are, if a scan wants only a few values of such a column.
class KeyLookup {
 public:
  /// The request's runtime filters have been filled.
  explicit KeyLookup(const ScanRequest& request);

  /// Moves to a morsel, and returns false if none of its rows can pass.
  bool open(size_t morsel);
  /// False only if none of these rows of that morsel can pass.
  bool may_pass(uint64_t first_row, size_t count) const;

 private:
  struct Keys {
    size_t field;
    std::vector<uint64_t> hashes;
  };

  void add(size_t field, std::span<const Value> values);

  const ScanPlan& source_;
  std::vector<Keys> keys_;
  uint64_t zones_ = MorselSource::kAllZones;
};

}  // namespace thresher
