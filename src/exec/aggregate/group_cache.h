#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/array.h"
#include "kernels/compare.h"
#include "kernels/group_table.h"
#include "vector/batch.h"

namespace thresher {

/// Finds groups by indexing an array, when every key is a narrow integer or a small dictionary's code.
/// Only the first row of each combination goes to the hash table.
class GroupCache {
 public:
  /// If `forced`, it is used whenever it can be, whether or not that pays.
  GroupCache(size_t key_count, bool forced) : domains_(key_count), forced_(forced) {}

  /// As `GroupTable::find_or_add`, with integer keys flat. Returns false, having done nothing, if the
  /// keys do not suit.
  bool find_or_add(const Batch& batch, Rows rows, GroupTable& table, uint32_t* groups);
  /// Call when the table's groups are renumbered.
  void forget() { is_stale_ = true; }

 private:
  /// The codes of one key: a dictionary's entries, or NULL and then the integers from `base` on.
  struct Domain {
    uint64_t dictionary_id = 0;
    int64_t base = 0;
    uint64_t size = 0;
  };

  bool cover(const Batch& batch);
  bool cover_integers(Domain& domain, IntegerRange range);
  void add_codes(const Vector& column, const Domain& domain, size_t count);

  std::vector<Domain> domains_;
  bool forced_;
  bool is_stale_ = true;
  /// How many entries the rows so far would pay to clear.
  uint64_t credit_ = 0;
  size_t resting_ = 0;
  Array<uint32_t> group_of_code_;
  Array<uint32_t> codes_{kBatchCapacity};
  Array<uint32_t> missed_{kBatchCapacity};
  Buffer widened_;
};

}  // namespace thresher
