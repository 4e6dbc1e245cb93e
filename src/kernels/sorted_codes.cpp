#include "kernels/sorted_codes.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/sorted_codes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr size_t kFanOutBits = 4;
constexpr size_t kFanOut = 1 << kFanOutBits;

/// Narrows each stretch to what lies between two of its samples, which are every 2^shift-th code.
void narrow(const int64_t* samples, size_t shift, const int64_t* keys, bool past_equal, size_t count,
            uint32_t* begins, uint32_t* ends) {
  constexpr size_t kPrefetchDistance = 24;
  const hn::ScalableTag<int64_t> tag;
  const auto sample_from = [=](size_t place) { return (place + (size_t{1} << shift) - 1) >> shift; };
  for (size_t i = 0; i < count; ++i) {
    const int64_t* ahead = samples + sample_from(begins[std::min(i + kPrefetchDistance, count - 1)]);
    __builtin_prefetch(ahead);
    __builtin_prefetch(ahead + kFanOut / 2);
    const size_t first = sample_from(begins[i]);
    const size_t size = sample_from(ends[i]) - first;
    const auto key = hn::Set(tag, keys[i]);
    const auto sizes = hn::Set(tag, static_cast<int64_t>(size));
    size_t passed = 0;
    for (size_t lane = 0; lane < kFanOut; lane += hn::Lanes(tag)) {
      const auto values = hn::LoadU(tag, samples + first + lane);
      const auto counts = hn::Iota(tag, lane) < sizes;
      passed +=
          hn::CountTrue(tag, past_equal ? hn::AndNot(key < values, counts) : hn::And(values < key, counts));
    }
    // The last sample that the key passes is before the answer, and the next is not.
    const auto begin = static_cast<uint32_t>(((first + passed - 1) << shift) + 1);
    const auto end = static_cast<uint32_t>((first + passed) << shift);
    begins[i] = __builtin_unpredictable(passed > 0) ? begin : begins[i];
    ends[i] = __builtin_unpredictable(passed < size) ? end : ends[i];
  }
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(narrow);

using HWY_NAMESPACE::kFanOut;
using HWY_NAMESPACE::kFanOutBits;

SortedCodes::SortedCodes(Array<int64_t> codes) {
  levels_.push_back(std::move(codes));
  while (true) {
    Array<int64_t>& level = levels_.back();
    const size_t size = level.size();
    // A search reads whole nodes, from anywhere up to the end.
    level.resize(size + kFanOut, 0);
    if (size <= kFanOut) return;
    Array<int64_t> samples((size + kFanOut - 1) / kFanOut);
    for (size_t i = 0; i < samples.size(); ++i) samples[i] = level[i * kFanOut];
    levels_.push_back(std::move(samples));
  }
}

void SortedCodes::search(const int64_t* keys, bool past_equal, size_t count, uint32_t* begins,
                         uint32_t* ends) const {
  size_t longest = 0;
  for (size_t i = 0; i < count; ++i) longest = std::max<size_t>(longest, ends[i] - begins[i]);
  for (size_t level = levels_.size(); level-- > 0;) {
    const size_t shift = level * kFanOutBits;
    if (level == 0 || longest > size_t{1} << shift)
      HWY_DYNAMIC_DISPATCH(narrow)(levels_[level].data(), shift, keys, past_equal, count, begins, ends);
  }
}

}  // namespace thresher
#endif
