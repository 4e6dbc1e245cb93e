#include "functions/time/day_kernel.h"

#include <bit>
#include "functions/shortcuts.h"
#include "kernels/simd_target.h"
#include "types/calendar.h"

namespace thresher {

bool find_days(const Vector& moments, size_t count, int32_t* days) {
  if (!takes_shortcuts()) return false;
  constexpr uint64_t kFarthestDay = 40'000'000;
  const size_t entries = moments.is_constant() ? 1 : count;
  // Counted from the earliest day, moments are unsigned, and dividing them rounds down.
  const bool are_near = run_for_cpu([=, is_date = moments.type().id() == TypeId::Date,
                                     values = moments.values()] {
    uint64_t far = 0;
    for (size_t row = 0; is_date && row < entries; ++row) {
      days[row] = reinterpret_cast<const int32_t*>(values)[row];
      far |= static_cast<uint32_t>(days[row]) + uint32_t{kFarthestDay} >= 2 * kFarthestDay ? 1 : 0;
    }
    for (size_t row = 0; !is_date && row < entries; ++row) {
      const uint64_t micros = reinterpret_cast<const uint64_t*>(values)[row] + kFarthestDay * kMicrosPerDay;
      // A day is 2^13 times an odd number of microseconds, so what is left of a moment fits a double exactly.
      // The half keeps a product from rounding across a whole number.
      const double ticks = std::bit_cast<double>(micros >> 13 | 0x4330'0000'0000'0000) - 0x1p52;
      days[row] = static_cast<int32_t>((ticks + 0.5) * (1.0 / (kMicrosPerDay >> 13))) - int32_t{kFarthestDay};
      far |= micros >= 2 * kFarthestDay * kMicrosPerDay ? 1 : 0;
    }
    return far == 0;
  });
  std::fill(days + entries, days + count, days[0]);
  return are_near;
}

}  // namespace thresher
