#include "kernels/snappy.h"

#include <gtest/gtest.h>
#include <snappy.h>

#include <algorithm>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "simd_targets.h"

namespace thresher {
namespace {

using Random = std::mt19937_64;

/// Data that compresses as columns do: sorted keys, small integers, repeats, words or noise.
std::string column_like(Random& random, size_t size) {
  std::string data;
  uint64_t key = random() % 100'000;
  uint64_t shape = random() % 5;
  const auto append = [&](uint64_t value) { data.append(reinterpret_cast<const char*>(&value), 8); };
  while (data.size() < size) {
    if (random() % 2000 == 0) shape = random() % 5;
    switch (shape) {
      case 0: append(++key); break;
      case 1: append(random() % 200'000); break;
      case 2: append(key += random() % 4 == 0); break;
      case 3: data.append(std::string_view("the quick brown fox jumps").substr(random() % 20)); break;
      default: append(random()); break;
    }
  }
  data.resize(size);
  return data;
}

/// A valid block with every kind of element, including those that the library's compressor never writes.
std::string arbitrary_block(Random& random) {
  std::string body;
  size_t size = 0;
  const auto put = [&](size_t value, size_t bytes) { body.append(reinterpret_cast<char*>(&value), bytes); };
  const size_t longest = 1 + random() % 64;
  // Rare elements end the quickest decoders' turns, so half of the blocks have none.
  const bool has_rare_elements = random() % 2 == 0;
  const size_t farthest = size_t{1} << random() % 17;
  for (size_t elements = random() % 3000; elements > 0; --elements) {
    const uint64_t choice = size == 0 ? 0 : has_rare_elements ? random() % 100 : 2 + random() % 97;
    size_t length = 1 + random() % longest;
    const size_t offset = 1 + random() % std::clamp<size_t>(size, 1, farthest);
    if (choice < 40) {
      const size_t extra = choice == 1 || length > 60 ? 1 + random() % 4 : 0;
      put((extra > 0 ? 59 + extra : length - 1) << 2, 1);
      put(length - 1, extra);
      for (size_t i = 0; i < length; ++i) put(random(), 1);
    } else if (choice < 70 && offset < 2048) {
      length = 4 + length % 8;
      put(1 | (length - 4) << 2 | (offset >> 8) << 5 | (offset & 0xFF) << 8, 2);
    } else {
      const bool wide = choice == 99 || offset > 0xFFFF;
      put((wide ? 3 : 2) | (length - 1) << 2 | offset << 8, wide ? 5 : 3);
    }
    size += length;
  }
  std::string block;
  for (; size >= 0x80; size >>= 7) block.push_back(static_cast<char>(size | 0x80));
  return block + static_cast<char>(size) + body;
}

std::string some_block(Random& random) {
  if (random() % 2 == 0) return arbitrary_block(random);
  const std::string data = column_like(random, random() % (size_t{2} << random() % 17));
  std::string block;
  snappy::Compress(data.data(), data.size(), &block);
  return block;
}

/// Uses allocations of the exact sizes, so that a sanitizer sees any access past them.
std::optional<std::string> decompress(const std::string& block, size_t size) {
  const std::vector<uint8_t> input(block.begin(), block.end());
  std::vector<uint8_t> output(size);
  if (!snappy_decompress(input, output)) return std::nullopt;
  return std::string(output.begin(), output.end());
}

TEST(Snappy, AgreesWithTheLibraryOnValidBlocks) {
  for_each_simd_target([] {
    Random random(1);
    for (int round = 0; round < 1000; ++round) {
      const std::string block = some_block(random);
      std::string expected;
      ASSERT_TRUE(snappy::Uncompress(block.data(), block.size(), &expected));
      ASSERT_TRUE(decompress(block, expected.size()) == expected) << "round " << round;
      ASSERT_FALSE(decompress(block, expected.size() + 1));
    }
  });
}

TEST(Snappy, AgreesWithTheLibraryOnDamagedBlocks) {
  for_each_simd_target([] {
    Random random(2);
    for (int round = 0; round < 4000; ++round) {
      std::string block = some_block(random);
      if (random() % 8 == 0) {
        block.resize(random() % block.size());
      } else {
        block[random() % block.size()] = static_cast<char>(random() % 4 == 0 ? 0 : random());
      }
      size_t size = 0;
      if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) || size > (1 << 20)) continue;
      std::optional<std::string> expected = "";
      if (!snappy::Uncompress(block.data(), block.size(), &*expected)) expected.reset();
      ASSERT_TRUE(decompress(block, size) == expected) << "round " << round;
    }
  });
}

TEST(Snappy, FindsTheBytesOfABlockThatIsOneLiteral) {
  const std::vector<uint8_t> stored = {3, 2 << 2, 'a', 'b', 'c'};
  EXPECT_EQ(snappy_stored_bytes(stored).data(), stored.data() + 2);
  EXPECT_EQ(snappy_stored_bytes(stored).size(), 3);
  EXPECT_TRUE(snappy_stored_bytes(std::span(stored).first(4)).empty());
  EXPECT_TRUE(snappy_stored_bytes(std::vector<uint8_t>{5, 0, 'a', 1, 1}).empty());
}

}  // namespace
}  // namespace thresher
