#pragma once

#include "kernels/compare.h"
#include "types/value.h"

namespace thresher {

/// A range of values in key order. A NULL leaves its end open.
struct ValueBounds {
  Value low;
  Value high;
  bool excludes_low = false;
  bool excludes_high = false;
};

/// A column of a morsel in the form in which it is stored, for filters that need not decode it. Rows are
/// given as the windows of `MorselReader::read`.
///
/// Each value has an *order key*: an integer that never falls as the value rises. For a type that
/// `fits_int64` it is the value.
class EncodedColumn {
 public:
  virtual ~EncodedColumn() = default;

  /// A range that has the key of every value within the bounds, and of no other if it `can_test_keys`.
  virtual IntegerRange keys_within(const ValueBounds& bounds) const = 0;
  /// From the zone map, a range that has the key of each of these rows that is not NULL.
  virtual IntegerRange zone(uint64_t first_row, size_t count) const = 0;

  /// Asks the memory for a few rows that are about to be read, so that the waits of several columns overlap.
  virtual void prefetch(uint64_t first_row, Rows rows) = 0;

  /// Whether `keep_between` tests keys. If so, a flat vector that is read has values of its own, which the
  /// caller may change.
  virtual bool can_test_keys() const = 0;
  /// If the rows are codes into a stored dictionary, its entries, among which may be a NULL. `keep_between`
  /// and `keep_members` then test the codes.
  virtual const Vector* dictionary() = 0;

  // These have a bit for each row, and clear those of the rows that fail.

  /// A row passes if whether its key or code is in the range is `wanted`. A NULL has no key, and fails.
  virtual void keep_between(uint64_t first_row, size_t count, IntegerRange range, bool wanted,
                            uint64_t* mask) = 0;
  /// A row passes if whether it is NULL is `wanted`. It is not for a column that has a `dictionary`.
  virtual void keep_nulls(uint64_t first_row, size_t count, bool wanted, uint64_t* mask) = 0;
  /// `codes` is a bitmap of `kMostSetMembers` bits, and the dictionary has no more entries than that.
  virtual void keep_members(uint64_t first_row, size_t count, const uint64_t* codes, uint64_t* mask) = 0;
};

}  // namespace thresher
