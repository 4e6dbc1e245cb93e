#include "kernels/arithmetic.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "simd_targets.h"
#include "types/int128.h"

namespace thresher {
namespace {

Int128 exact(Arithmetic operation, Int128 left, Int128 right) {
  return operation == Arithmetic::Add        ? left + right
         : operation == Arithmetic::Subtract ? left - right
                                             : left * right;
}

template <typename T>
void check_small_or_declined() {
  constexpr int kBits = 8 * sizeof(T);
  std::mt19937_64 random(1);
  for (int round = 0; round < 5000; ++round) {
    const size_t count = 1 + random() % 40;
    const auto numbers = [&](int bits) {
      std::vector<T> values(count);
      for (T& value : values) value = static_cast<T>(random()) >> (kBits - bits);
      return values;
    };
    const int bits = 1 + static_cast<int>(random() % kBits);
    const std::vector<T> left = numbers(bits);
    const std::vector<T> right = numbers(1 + static_cast<int>(random() % bits));
    const bool left_is_constant = random() % 3 == 0;
    const bool right_is_constant = random() % 3 == 0;
    const auto operation = static_cast<Arithmetic>(random() % 3);
    std::vector<T> out(count);
    if (!compute_if_small(operation, {left.data(), left_is_constant}, {right.data(), right_is_constant},
                          count, out.data())) {
      ASSERT_GE(bits, kBits / 2 - 2) << "round " << round;
      continue;
    }
    for (size_t i = 0; i < count; ++i) {
      const Int128 result =
          exact(operation, left[left_is_constant ? 0 : i], right[right_is_constant ? 0 : i]);
      ASSERT_TRUE(out[i] == result && result < kPowersOfTen[18] && result > -kPowersOfTen[18])
          << "round " << round;
    }
  }
}

TEST(Arithmetic, IsExactOrDeclinesLargeValues) {
  for_each_simd_target([] {
    check_small_or_declined<int32_t>();
    check_small_or_declined<int64_t>();
  });
}

}  // namespace
}  // namespace thresher
