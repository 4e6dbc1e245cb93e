#pragma once

#include <memory>
#include <vector>

#include "base/array.h"
#include "kernels/compare.h"
#include "kernels/group_table.h"
#include "vector/batch.h"

namespace thresher {

/// Finds groups by indexing an array, when the keys are narrow integers or come from dictionaries. Only the
/// first row of each combination goes to the hash table.
class GroupCache {
 public:
  /// If `forced`, the cache is used whenever possible, even where it is slower.
  GroupCache(size_t key_count, bool forced) : key_count_(key_count), forced_(forced) {}

  /// Works like `GroupTable::find_or_add`. `encoded` has the keys in their original encoding, and `batch` has
  /// the integer keys flattened. Returns false, having done nothing, if the keys cannot index an array.
  bool find_or_add(std::span<const Vector> encoded, const Batch& batch, Rows rows, GroupTable& table,
                   uint32_t* groups);
  /// Call when the table's groups are renumbered.
  void forget() { digits_.clear(); }

 private:
  /// An array index is a mixed-radix number. It has a digit for each integer key, and one for each set of
  /// dictionaries that share their indices, as the columns of a join's build side do.
  struct Digit {
    std::vector<size_t> keys;
    uint64_t radix = 0;
    /// The integer that maps to digit 1. Digit 0 stands for NULL.
    int64_t base = 0;
    /// The id of each key's dictionary. It is empty for an integer key.
    std::vector<uint64_t> dictionary_ids;
    /// Numbers the distinct values of the dictionaries, which are often far fewer than their entries. Without
    /// it, the digit is the entry.
    std::unique_ptr<GroupTable> values;
    Array<uint32_t> digit_of_entry;
    size_t numbered_entries = 0;
  };

  bool fits_digits(std::span<const Vector> encoded, size_t count) const;
  bool choose_digits(std::span<const Vector> encoded, size_t count);
  bool compute_codes(std::span<const Vector> encoded, const Batch& batch);
  bool cover_integers(Digit& digit, IntegerRange range);
  bool cover_dictionaries(Digit& digit, std::span<const Vector> encoded);
  const uint32_t* number_values(Digit& digit, std::span<const Vector> encoded, size_t count);
  void add_integers(const Digit& digit, const Vector& column, size_t count);
  bool pay_to_clear(uint64_t entries);

  size_t key_count_;
  bool forced_;
  std::vector<Digit> digits_;
  bool is_stale_ = true;
  /// How many array entries may be cleared, at a cost amortized over the rows seen so far.
  uint64_t credit_ = 0;
  size_t resting_ = 0;
  size_t failures_ = 0;
  Array<uint32_t> group_of_code_;
  Array<uint32_t> codes_{kBatchCapacity};
  Array<uint32_t> numbers_{kBatchCapacity};

  Buffer widened_;
};

}  // namespace thresher
