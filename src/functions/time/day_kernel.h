#pragma once

#include <algorithm>
#include <array>

#include "functions/scalar_function.h"

namespace thresher {

/// Writes the day of each of `count` dates or timestamps in microseconds, which are flat or constant. Returns
/// false if one is infinite or over 100,000 years away, or if no shortcuts are taken.
bool find_days(const Vector& moments, size_t count, int32_t* days);

/// Makes the kernel of a function that depends only on the day of its one argument. Where a batch has few
/// days, each is computed once. `general` takes the batches that `find_days` refuses.
template <typename Function>
ScalarKernel day_kernel(Function of_day, ScalarKernel general) {
  return [of_day, general = std::move(general)](std::span<const Vector> arguments, size_t count,
                                                Vector& result) {
    std::array<int32_t, kBatchCapacity> days;
    if (!find_days(arguments[0], count, days.data())) return general(arguments, count, result);
    int32_t first = days[0];
    int32_t last = days[0];
    for (size_t row = 0; row < count; ++row) {
      first = std::min(first, days[row]);
      last = std::max(last, days[row]);
    }
    auto* out = result.reset<int64_t>(result.type(), count);
    if (4 * static_cast<size_t>(last - first) >= 3 * count) {
      for (size_t row = 0; row < count; ++row) out[row] = of_day(days[row]);
      return;
    }
    std::array<int64_t, kBatchCapacity> by_day;
    for (int32_t day = first; day <= last; ++day) by_day[day - first] = of_day(day);
    for (size_t row = 0; row < count; ++row) out[row] = by_day[days[row] - first];
  };
}

}  // namespace thresher
