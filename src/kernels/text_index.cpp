#include "kernels/text_index.h"

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/text_index.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A bit for each of 64 bytes that is `byte`.
HWY_INLINE uint64_t bits_equal_to(const char* block, char byte) {
  const hn::CappedTag<uint8_t, 64> tag;
  uint64_t all = 0;
  for (size_t first = 0; first < 64; first += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const uint8_t*>(block) + first);
    uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(bytes, hn::Set(tag, static_cast<uint8_t>(byte))),
                      reinterpret_cast<uint8_t*>(&bits));
    all |= bits << first;
  }
  return all;
}

HWY_INLINE uint64_t running_parity(uint64_t bits) {
  for (unsigned shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Writes in groups of eight, so that the number of bits seldom decides a branch.
HWY_INLINE void write_positions(uint64_t bits, uint32_t base, uint32_t* out) {
  do {
#pragma unroll
    for (int i = 0; i < 8; ++i, bits &= bits - 1) *out++ = base + std::countr_zero(bits);
  } while (bits != 0);
}

std::optional<CsvCounts> index_cells(std::string_view text, char separator, std::optional<char> quote,
                                     uint32_t* cell_ends, uint32_t* record_ends) {
  CsvCounts counts;
  // What the last byte of the block before was: inside quotes (all bits), one that a quote may follow, a
  // closing quote.
  uint64_t was_inside = 0;
  uint64_t was_boundary = 1;
  uint64_t was_closing = 0;
  for (size_t base = 0; base < text.size(); base += 64) {
    const char* block = text.data() + base;
    const uint64_t present =
        text.size() - base >= 64 ? ~uint64_t{0} : (uint64_t{1} << (text.size() - base)) - 1;
    const uint64_t quotes = quote ? bits_equal_to(block, *quote) & present : 0;
    uint64_t breaks = (bits_equal_to(block, '\n') | bits_equal_to(block, '\r')) & present;
    uint64_t ends = (bits_equal_to(block, separator) & present) | breaks;

    const uint64_t inside = running_parity(quotes) ^ was_inside;
    const uint64_t boundaries = ends | quotes;
    const uint64_t closing = quotes & ~inside;
    const uint64_t stray = (quotes & inside & ~(boundaries << 1 | was_boundary)) |
                           ((closing << 1 | was_closing) & ~boundaries & present);
    if (stray != 0) return std::nullopt;
    was_inside = 0 - (inside >> 63);
    was_boundary = boundaries >> 63;
    was_closing = closing >> 63;

    ends &= ~inside;
    write_positions(ends, static_cast<uint32_t>(base), cell_ends + counts.cells);
    for (breaks &= ~inside; breaks != 0; breaks &= breaks - 1)
      record_ends[counts.records++] =
          static_cast<uint32_t>(counts.cells + std::popcount(ends & (breaks ^ (breaks - 1))));
    counts.cells += std::popcount(ends);
  }
  return counts;
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(index_cells);

std::optional<CsvCounts> index_csv(std::string_view text, char separator, std::optional<char> quote,
                                   uint32_t* cell_ends, uint32_t* record_ends) {
  return HWY_DYNAMIC_DISPATCH(index_cells)(text, separator, quote, cell_ends, record_ends);
}

}  // namespace thresher
#endif
