#include "kernels/gather.h"

#include <algorithm>
#include <cstring>

#include "kernels/simd_target.h"
#include "vector/bitmap.h"
#include "vector/physical_dispatch.h"
#include "vector/selection.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gather.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void gather(const void* values, size_t width, const uint32_t* indices, size_t count, void* out) {
  dispatch_width(width, [=]<typename T>() HWY_ATTR {
    const T* source = static_cast<const T*>(values);
    T* target = static_cast<T*>(out);
    size_t i = 0;
    if constexpr (THRESHER_HAS_FAST_GATHER && (sizeof(T) == 4 || sizeof(T) == 8)) {
      const hn::ScalableTag<T> tag;
      const hn::Rebind<int32_t, decltype(tag)> narrow;
      for (; i + hn::Lanes(tag) <= count; i += hn::Lanes(tag)) {
        const auto at = hn::LoadU(narrow, reinterpret_cast<const int32_t*>(indices + i));
        if constexpr (sizeof(T) == 4) {
          hn::StoreU(hn::GatherIndex(tag, source, at), tag, target + i);
        } else {
          const hn::RebindToSigned<decltype(tag)> wide;
          hn::StoreU(hn::GatherIndex(tag, source, hn::PromoteTo(wide, at)), tag, target + i);
        }
      }
    }
    for (; i + 4 <= count; i += 4) {
      const T first = source[indices[i]], second = source[indices[i + 1]], third = source[indices[i + 2]],
              fourth = source[indices[i + 3]];
      target[i] = first;
      target[i + 1] = second;
      target[i + 2] = third;
      target[i + 3] = fourth;
    }
    for (; i < count; ++i) target[i] = source[indices[i]];
  });
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(gather);

void gather_values(const void* values, size_t width, const uint32_t* indices, size_t count, void* out) {
  if (indices == identity_indices() && count > 0) {
    std::memmove(out, values, count * width);
  } else {
    HWY_DYNAMIC_DISPATCH(gather)(values, width, indices, count, out);
  }
}

void gather_from(const void* values, size_t value_count, size_t width, const uint32_t* indices, size_t count,
                 void* out) {
  // Enough to keep the memory busy, which a gather instruction's few loads do not.
  constexpr size_t kPrefetchDistance = 96;
  if (value_count * width <= kCachedBytes) return gather_values(values, width, indices, count, out);
  dispatch_width(width, [=]<typename T>() {
    const T* source = static_cast<const T*>(values);
    T* target = static_cast<T*>(out);
    size_t i = 0;
    for (; i + kPrefetchDistance < count; ++i) {
      __builtin_prefetch(source + indices[i + kPrefetchDistance]);
      target[i] = source[indices[i]];
    }
    for (; i < count; ++i) target[i] = source[indices[i]];
  });
}

bool gather_bits(const uint64_t* bitmap, const uint32_t* indices, size_t count, uint64_t* out) {
  return run_for_cpu([=] {
    uint64_t missing = 0;
    for (size_t first = 0; first < count; first += 64) {
      uint64_t cleared = 0;
#pragma unroll 8
      for (size_t i = std::min(first + 64, count); i > first; --i)
        cleared = 2 * cleared + ((~bitmap[indices[i - 1] / 64] >> (indices[i - 1] % 64)) & 1);
      out[first / 64] = ~cleared;
      missing |= cleared;
    }
    return missing == 0;
  });
}

}  // namespace thresher
#endif
