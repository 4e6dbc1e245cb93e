#include "kernels/substring_search.h"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "simd_targets.h"

namespace thresher {
namespace {

TEST(SubstringSearch, AgreesWithTheStandardLibrary) {
  for_each_simd_target([] {
    std::mt19937 random(1);
    const auto letters = [&](size_t size) {
      std::vector<char> bytes(size);
      for (char& byte : bytes) byte = "ab\0"[random() % 3];
      return bytes;
    };
    for (int round = 0; round < 5000; ++round) {
      const std::vector<char> text_bytes = letters(random() % 200);
      const std::vector<char> needle_bytes = letters(random() % 8);
      const std::string_view text(text_bytes.data(), text_bytes.size());
      const std::string_view needle(needle_bytes.data(), needle_bytes.size());
      ASSERT_EQ(find_substring(text, needle), text.find(needle)) << "round " << round;
    }
  });
}

}  // namespace
}  // namespace thresher
