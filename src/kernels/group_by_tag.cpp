#include "kernels/group_by_tag.h"

#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/group_by_tag.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

void counting_sort(const uint8_t* tags, size_t count, std::span<const uint8_t> ids, uint32_t* positions,
                   uint32_t* starts) {
  std::array<uint32_t, 256> tallies{};
  for (size_t i = 0; i < count; ++i) ++tallies[tags[i]];
  std::array<uint32_t, 256> next;
  for (size_t k = 0; k < ids.size(); ++k) {
    next[ids[k]] = starts[k];
    starts[k + 1] = starts[k] + std::exchange(tallies[ids[k]], 0);
  }
  for (uint32_t tag = 0, end = starts[ids.size()]; end < count; end += tallies[tag++]) {
    if (tallies[tag] > 0) next[tag] = end;
  }
  for (uint32_t i = 0; i < count; ++i) positions[next[tags[i]]++] = i;
}

void group(const uint8_t* tags, size_t count, std::span<const uint8_t> ids, uint32_t* positions,
           uint32_t* starts) {
  const hn::ScalableTag<uint32_t> lanes;
  const hn::Rebind<uint8_t, decltype(lanes)> bytes;
  starts[0] = 0;
  // A pass for each id takes about as long for a vector as the counting sort does for a row.
  if (ids.size() > hn::Lanes(lanes)) return counting_sort(tags, count, ids, positions, starts);
  size_t kept = 0;
  for (size_t k = 0; k < ids.size(); ++k) {
    const auto id = hn::Set(lanes, ids[k]);
    auto numbers = hn::Iota(lanes, 0);
    size_t i = 0;
    for (; i + hn::Lanes(lanes) <= count; i += hn::Lanes(lanes)) {
      const auto has_id = hn::PromoteTo(lanes, hn::LoadU(bytes, tags + i)) == id;
      hn::StoreU(hn::Compress(numbers, has_id), lanes, positions + kept);
      kept += hn::CountTrue(lanes, has_id);
      numbers += hn::Set(lanes, static_cast<uint32_t>(hn::Lanes(lanes)));
    }
    for (; i < count; ++i) {
      positions[kept] = static_cast<uint32_t>(i);
      kept += tags[i] == ids[k] ? 1 : 0;
    }
    starts[k + 1] = static_cast<uint32_t>(kept);
  }
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(group);

void group_by_tag(const uint8_t* tags, size_t count, std::span<const uint8_t> ids, uint32_t* positions,
                  uint32_t* starts) {
  HWY_DYNAMIC_DISPATCH(group)(tags, count, ids, positions, starts);
}

}  // namespace thresher
#endif
