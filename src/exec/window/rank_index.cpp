#include "exec/window/rank_index.h"

#include <algorithm>
#include <bit>

namespace thresher {

namespace {

constexpr uint32_t kBlockBits = 32;

}  // namespace

RankIndex::RankIndex(Array<uint32_t> numbers) {
  const size_t count = numbers.size();
  const Array<uint32_t> with_one(count);
  for (int bit = std::bit_width(count); bit-- > 0;) {
    Array<Block> blocks(count / kBlockBits + 1);
    uint32_t zeros = 0;
    uint32_t ones = 0;
    for (size_t block = 0; block < blocks.size(); ++block) {
      blocks[block] = {0, ones};
      for (size_t place = block * kBlockBits; place < std::min(count, (block + 1) * kBlockBits); ++place) {
        const uint32_t number = numbers[place];
        const uint32_t is_one = number >> bit & 1;
        blocks[block].bits |= is_one << place % kBlockBits;
        numbers[zeros] = with_one[ones] = number;
        zeros += 1 - is_one;
        ones += is_one;
      }
    }
    std::copy_n(with_one.begin(), ones, numbers.begin() + zeros);
    levels_.push_back({std::move(blocks), zeros});
  }
}

uint32_t RankIndex::Level::ones_before(uint32_t place) const {
  const Block& block = blocks[place / kBlockBits];
  return block.ones_before + std::popcount(block.bits & ((uint32_t{1} << place % kBlockBits) - 1));
}

uint32_t RankIndex::kth(std::span<Range> ranges, uint32_t k) const {
  uint32_t number = 0;
  for (const Level& level : levels_) {
    uint32_t zeros = 0;
    for (const auto [begin, end] : ranges)
      zeros += end - begin - (level.ones_before(end) - level.ones_before(begin));
    const bool is_one = k >= zeros;
    k -= is_one ? zeros : 0;
    number = 2 * number + (is_one ? 1 : 0);
    const auto below = [&](uint32_t place) {
      return is_one ? level.zeros + level.ones_before(place) : place - level.ones_before(place);
    };
    for (Range& range : ranges) range = {below(range.begin), below(range.end)};
  }
  return number;
}

}  // namespace thresher
