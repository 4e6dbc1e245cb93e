#pragma once

#include <type_traits>

namespace thresher {

// The one equality and order of physical values: NaN equals NaN and is the largest; -0.0 equals 0.0.

template <typename T>
bool key_equal(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return left == right || (__builtin_isnan(left) && __builtin_isnan(right));
  } else {
    return left == right;
  }
}

template <typename T>
bool key_less(const T& left, const T& right) {
  if constexpr (std::is_floating_point_v<T>) {
    return !(left >= right) && !__builtin_isnan(left);
  } else {
    return left < right;
  }
}

}  // namespace thresher
