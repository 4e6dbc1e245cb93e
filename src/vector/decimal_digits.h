#pragma once

#include "types/wide_decimal.h"
#include "vector/string_heap.h"
#include "vector/vector.h"

namespace thresher {

// One way to read and write decimals of every width, for code that need not be fast.

/// The unscaled digits of an entry that is not NULL.
inline Int256 decimal_digits(const Vector& decimals, size_t entry) {
  if (decimals.type().is_string()) return wide_decimal_digits(decimals.values<StringView>()[entry].text());
  if (decimals.type().fits_int64()) return decimals.values<int64_t>()[entry];
  return decimals.values<Int128>()[entry];
}

/// The digits must fit the type of the vector, which `reset` made.
inline void set_decimal_digits(Vector& decimals, size_t entry, Int256 digits) {
  if (decimals.type().is_string()) {
    decimals.mutable_values<StringView>()[entry] = decimals.heap().add(WideDecimalBytes(digits).text());
  } else if (decimals.type().fits_int64()) {
    decimals.mutable_values<int64_t>()[entry] = static_cast<int64_t>(digits);
  } else {
    decimals.mutable_values<Int128>()[entry] = static_cast<Int128>(digits);
  }
}

}  // namespace thresher
