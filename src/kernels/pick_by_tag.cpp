#include "kernels/pick_by_tag.h"

#include <algorithm>

#include "base/unaligned.h"
#include "kernels/gather.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/pick_by_tag.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

/// Writes the place of each row's value. Returns whether all have one.
bool find_tagged_places(const uint8_t* tags, const uint8_t* offsets, size_t count, const TagRanges& ranges,
                        uint32_t* places) {
  size_t row = 0;
#if HWY_TARGET == HWY_AVX3_DL
  // One instruction looks up a table of 32.
  constexpr size_t kTable = 32;
  __mmask16 outside = 0;
  for (const size_t end = ranges.end; row + 16 <= count; row += 16) {
    const __m512i own = _mm512_cvtepu8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(tags + row)));
    __m512i firsts = _mm512_setzero_si512();
    __m512i extents = _mm512_setzero_si512();
    for (size_t base = 0; base < end; base += kTable) {
      const __mmask16 within = _mm512_cmpeq_epi32_mask(_mm512_srli_epi32(own, 5),
                                                       _mm512_set1_epi32(static_cast<int>(base / kTable)));
      const auto look_up = [&](const uint32_t* table) HWY_ATTR {
        return _mm512_maskz_permutex2var_epi32(within, _mm512_loadu_si512(table + base), own,
                                               _mm512_loadu_si512(table + base + 16));
      };
      firsts = _mm512_or_si512(firsts, look_up(ranges.firsts.data()));
      extents = _mm512_or_si512(extents, look_up(ranges.extents.data()));
    }
    const __m512i place = _mm512_sub_epi32(_mm512_loadu_si512(offsets + row * sizeof(uint32_t)), firsts);
    outside |= _mm512_cmpge_epu32_mask(place, _mm512_and_si512(extents, _mm512_set1_epi32(UINT16_MAX)));
    _mm512_storeu_si512(places + row, _mm512_add_epi32(place, _mm512_srli_epi32(extents, 16)));
  }
  if (outside != 0) return false;
#endif
  for (; row < count; ++row) {
    const uint8_t tag = tags[row];
    if (tag >= TagRanges::kTags) return false;
    const uint32_t place = load_unaligned<uint32_t>(offsets + row * sizeof(uint32_t)) - ranges.firsts[tag];
    if (place >= (ranges.extents[tag] & UINT16_MAX)) return false;
    places[row] = place + (ranges.extents[tag] >> 16);
  }
  return true;
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(find_tagged_places);

void TagRanges::set(uint8_t tag, uint32_t first, uint32_t size, uint32_t start) {
  firsts[tag] = first;
  extents[tag] = size | start << 16;
  end = std::max<size_t>(end, tag + 1);
}

bool pick_by_tag(const uint8_t* tags, const uint8_t* offsets, size_t count, const TagRanges& ranges,
                 const uint64_t* values, uint64_t* out) {
  std::array<uint32_t, 512> places;
  for (size_t first = 0; first < count; first += places.size()) {
    const size_t size = std::min(places.size(), count - first);
    if (!HWY_DYNAMIC_DISPATCH(find_tagged_places)(tags + first, offsets + first * sizeof(uint32_t), size,
                                                  ranges, places.data()))
      return false;
    gather_values(values, sizeof(uint64_t), places.data(), size, out + first);
  }
  return true;
}

}  // namespace thresher
#endif
