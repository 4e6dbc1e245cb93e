#include "kernels/unpack.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <vector>

#include "simd_targets.h"

namespace thresher {
namespace {

struct Runs {
  std::vector<uint8_t> bytes;
  std::vector<uint32_t> values;

  std::span<const uint8_t> unpadded() const { return {bytes.data(), bytes.size() - RunDecoder::kPadding}; }
};

Runs random_runs(std::mt19937_64& random, unsigned width) {
  Runs runs;
  const auto any_value = [&] { return static_cast<uint32_t>(random() & ((uint64_t{1} << width) - 1)); };
  const auto put_header = [&](size_t header) {
    for (; header >= 0x80; header >>= 7) runs.bytes.push_back(static_cast<uint8_t>(header | 0x80));
    runs.bytes.push_back(static_cast<uint8_t>(header));
  };
  for (int run = 0; run < 30; ++run) {
    const size_t count = 1 + random() % 80;
    if (random() % 3 == 0) {
      const uint32_t value = any_value();
      put_header(count << 1);
      for (unsigned bit = 0; bit < width; bit += 8) runs.bytes.push_back(static_cast<uint8_t>(value >> bit));
      runs.values.insert(runs.values.end(), count, value);
      continue;
    }
    put_header(count << 1 | 1);
    for (size_t i = 0, bit = 0; i < count * 8; ++i) {
      runs.values.push_back(any_value());
      for (unsigned own = 0; own < width; ++own, ++bit) {
        if (bit % 8 == 0) runs.bytes.push_back(0);
        runs.bytes.back() |= (runs.values.back() >> own & 1) << bit % 8;
      }
    }
  }
  runs.bytes.resize(runs.bytes.size() + RunDecoder::kPadding, 0xFF);
  return runs;
}

TEST(RunDecoder, ReadsSkipsAndPicksAtEveryWidth) {
  for_each_simd_target([] {
    std::mt19937_64 random(1);
    for (unsigned width = 0; width <= 32; ++width) {
      const Runs runs = random_runs(random, width);
      RunDecoder decoder(runs.unpadded(), width, std::ranges::max(runs.values));
      std::vector<uint32_t> read(400 + RunDecoder::kPadding);
      for (size_t at = 0; at < runs.values.size();) {
        const size_t count = std::min(random() % 400, runs.values.size() - at);
        const bool all = random() % 2 == 0;
        std::vector<uint32_t> positions;
        for (size_t i = 0; i < count; i += all ? 1 : 1 + random() % 50) positions.push_back(7 + i);
        ASSERT_TRUE(all ? decoder.read(count, read.data())
                        : decoder.read_at(count, positions, 7, read.data()));
        for (size_t i = 0; i < positions.size(); ++i) {
          ASSERT_EQ(read[i], runs.values[at + positions[i] - 7]) << "width " << width;
        }
        at += count;
      }
      EXPECT_FALSE(decoder.skip(1));
    }
  });
}

TEST(RunDecoder, RefusesAValueAboveTheLargest) {
  for_each_simd_target([] {
    std::mt19937_64 random(2);
    for (unsigned width = 1; width <= 32; ++width) {
      const Runs runs = random_runs(random, width);
      std::vector<uint32_t> read(runs.values.size() + RunDecoder::kPadding);
      RunDecoder decoder(runs.unpadded(), width, std::ranges::max(runs.values) - 1);
      EXPECT_FALSE(decoder.read(runs.values.size(), read.data())) << "width " << width;
    }
  });
}

TEST(RunDecoder, SkipsOnlyAWholeRepeatedRun) {
  std::vector<uint8_t> bytes(2 + RunDecoder::kPadding);
  bytes[0] = 10 << 1;
  bytes[1] = 1;
  RunDecoder decoder({bytes.data(), 2}, 1, 1);
  EXPECT_FALSE(decoder.skip_if_repeated(11, 1));
  EXPECT_FALSE(decoder.skip_if_repeated(10, 0));
  EXPECT_TRUE(decoder.skip_if_repeated(10, 1));
  EXPECT_FALSE(decoder.skip(1));
}

}  // namespace
}  // namespace thresher
