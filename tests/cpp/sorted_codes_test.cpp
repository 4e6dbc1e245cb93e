#include "kernels/sorted_codes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "kernels/simd_target.h"

namespace thresher {

namespace {

TEST(SortedCodes, AgreesWithBinarySearch) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    use_portable_simd(round % 2 == 0);
    const size_t size = random() % (size_t{2} << random() % 14);
    const uint64_t spread = uint64_t{1} << random() % 16;
    const auto draw = [&] {
      return random() % 50 == 0 ? (random() % 2 == 0 ? INT64_MIN : INT64_MAX)
                                : static_cast<int64_t>(random() % spread) - 9;
    };
    std::vector<int64_t> codes(size);
    std::ranges::generate(codes, draw);
    std::vector<uint32_t> cuts{0};
    while (cuts.size() == 1 || cuts.back() < size) {
      cuts.push_back(std::min<size_t>(size, cuts.back() + random() % (size + 2)));
      std::sort(codes.begin() + cuts[cuts.size() - 2], codes.begin() + cuts.back());
    }
    Array<int64_t> copy(size);
    std::ranges::copy(codes, copy.begin());
    const SortedCodes sorted(std::move(copy));

    for (const bool past_equal : {false, true}) {
      std::vector<int64_t> keys(300);
      std::vector<uint32_t> begins, ends, expected;
      for (int64_t& key : keys) {
        key = draw();
        const size_t stretch = random() % (cuts.size() - 1);
        begins.push_back(cuts[stretch]);
        ends.push_back(cuts[stretch + 1]);
        expected.push_back(
            std::partition_point(codes.begin() + begins.back(), codes.begin() + ends.back(),
                                 [&](int64_t code) { return code < key || (past_equal && code == key); }) -
            codes.begin());
      }
      sorted.search(keys.data(), past_equal, keys.size(), begins.data(), ends.data());
      ASSERT_EQ(begins, expected) << "round " << round;
    }
  }
}

}  // namespace

}  // namespace thresher
