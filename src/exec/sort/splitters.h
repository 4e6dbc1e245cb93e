#pragma once

#include <span>
#include <vector>

#include "kernels/sort_key.h"

namespace thresher {

/// Entries from a sample, which cut an order into about equal buckets. No two rows tie, so skew cannot spoil
/// this.
class Splitters {
 public:
  /// `buckets` is a power of two, and much less than `row_count`.
  Splitters(const RowOrder& order, size_t row_count, size_t buckets, size_t threads);

  void find_buckets(std::span<const SortEntry> entries, uint16_t* buckets) const;

 private:
  void plant(size_t node, size_t& next);

  const RowOrder& order_;
  /// The first entry of each bucket.
  std::vector<SortEntry> sorted_;
  /// The same, but for the first, as a search tree: the children of node i are 2i and 2i + 1.
  std::vector<SortEntry> tree_;
  /// For the last of the buckets that start with one prefix, whether its rows are shared out among them. That
  /// takes comparing columns, and is worth it only if they would keep one worker busy after the others.
  std::vector<uint8_t> shares_prefix_;
};

}  // namespace thresher
