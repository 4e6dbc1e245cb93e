#include "io/parquet/page_validity.h"

#include <array>
#include <bit>

#include "kernels/unpack.h"

namespace thresher::parquet {

void PageValidity::decode(Bytes levels, PageEncoding encoding, size_t row_count) {
  expect(encoding == PageEncoding::RunLength,
         "levels in the deprecated BIT_PACKED encoding are not supported");
  RunDecoder runs(levels, 1, 1);
  has_nulls_ = !runs.skip_if_repeated(row_count, 1);
  if (!has_nulls_) return;
  constexpr size_t kBlock = 1024;
  std::array<uint32_t, kBlock + RunDecoder::kPadding / sizeof(uint32_t)> block{};
  bits_.resize(bitmap_words(row_count));
  for (size_t done = 0; done < row_count; done += kBlock) {
    const size_t size = std::min(kBlock, row_count - done);
    expect(runs.read(size, block.data()), "its definition levels are malformed");
    for (size_t word = 0; word < bitmap_words(size); ++word) {
      uint64_t bits = 0;
      for (size_t bit = 0; bit < 64; ++bit) bits |= uint64_t{block[64 * word + bit] & 1} << bit;
      bits_[done / 64 + word] = bits;
    }
  }
}

size_t PageValidity::count_bits(size_t begin, size_t end) const {
  size_t count = 0;
  while (begin < end) {
    const size_t size = std::min(64 - begin % 64, end - begin);
    count += std::popcount(bits_[begin / 64] >> (begin % 64) << (64 - size));
    begin += size;
  }
  return count;
}

}  // namespace thresher::parquet
