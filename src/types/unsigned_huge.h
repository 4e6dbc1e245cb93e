#pragma once

#include "types/int128.h"

namespace thresher {

// A UHUGEINT is stored with its first bit flipped, so that it orders as a signed integer does.

constexpr UInt128 unsigned_of_stored(Int128 stored) { return static_cast<UInt128>(stored ^ kInt128Min); }
constexpr Int128 stored_of_unsigned(UInt128 value) { return static_cast<Int128>(value) ^ kInt128Min; }

}  // namespace thresher
