#include "kernels/masked_text.h"

#include <algorithm>
#include <bit>

#include "kernels/gather.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/masked_text.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

#if HWY_TARGET == HWY_AVX3_DL

/// `StringView::data` without a branch, which strings of mixed sizes would mispredict.
HWY_INLINE const char* bytes_of(const StringView& text) {
  const auto own = reinterpret_cast<uintptr_t>(&text) + sizeof(uint32_t);
  const uint64_t is_inline = -uint64_t{text.is_inline()};
  return reinterpret_cast<const char*>((own & is_inline) | (text.tail() & ~is_inline));
}

HWY_INLINE __m512i load_first(const char* bytes, size_t size) {
  return _mm512_maskz_loadu_epi8(_bzhi_u64(~uint64_t{0}, size), bytes);
}

void count_characters_of(const StringView* strings, size_t count, int64_t* lengths) {
  // As signed numbers, the bytes that continue a character are the least.
  const auto continuations = [](__m512i bytes) HWY_ATTR {
    return std::popcount(uint64_t{_mm512_cmplt_epi8_mask(bytes, _mm512_set1_epi8(-0x40))});
  };
  for (size_t i = 0; i < count; ++i) {
    const char* bytes = bytes_of(strings[i]);
    size_t rest = strings[i].size();
    int64_t length = strings[i].size();
    for (; HWY_UNLIKELY(rest > 64); rest -= 64, bytes += 64)
      length -= continuations(_mm512_loadu_si512(bytes));
    lengths[i] = length - continuations(load_first(bytes, rest));
  }
}

void match_views(const StringView* left, const uint32_t* left_entries, const StringView* right,
                 const uint32_t* right_entries, size_t count, bool is_far, uint8_t* __restrict same) {
  for (size_t i = 0; i < count; ++i) {
    if (is_far) prefetch_text(right[right_entries[std::min(i + kTextPrefetchDistance, count - 1)]]);
    const StringView& a = left[left_entries[i]];
    const StringView& b = right[right_entries[i]];
    // The same view needs no look at its text, which may be far away.
    const size_t size = a.size() & -size_t{(a.head() == b.head()) & (a.tail() != b.tail())};
    if (HWY_UNLIKELY(size > 64)) {
      same[i] &= static_cast<uint8_t>(a == b);
      continue;
    }
    const uint64_t differing =
        _mm512_cmpneq_epi8_mask(load_first(bytes_of(a), size), load_first(bytes_of(b), size));
    same[i] &= static_cast<uint8_t>(((a.head() ^ b.head()) | differing) == 0);
  }
}

const MaskedText* best_masked_text() {
  static constexpr MaskedText kLoops{count_characters_of, match_views};
  return &kLoops;
}

#else

const MaskedText* best_masked_text() { return nullptr; }

#endif

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(best_masked_text);

const MaskedText* masked_text() { return HWY_DYNAMIC_DISPATCH(best_masked_text)(); }

}  // namespace thresher
#endif
