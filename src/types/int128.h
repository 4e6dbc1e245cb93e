#pragma once

#include <array>
#include <cstddef>

namespace thresher {

/// Aligned to 16, which Arrow and Parquet buffers need not be: copy from those that are not.
using Int128 = __int128;
using UInt128 = unsigned __int128;

inline constexpr Int128 kInt128Max = static_cast<Int128>(~UInt128{0} >> 1);
inline constexpr Int128 kInt128Min = -kInt128Max - 1;

/// 10^0 to 10^38.
inline constexpr auto kPowersOfTen = [] {
  std::array<Int128, 39> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

}  // namespace thresher
