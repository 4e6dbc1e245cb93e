#include "kernels/nested_rows.h"

#include <algorithm>
#include <numeric>

namespace thresher {

MemberGroups::MemberGroups(const NestedEntry* values, const uint32_t* entries, size_t count,
                           size_t member_count)
    : member_count_(member_count), places_(count), rows_(count) {
  uint32_t* places = places_.data();
  uint32_t* rows = rows_.data();
  for (size_t i = 0; i < count; ++i) ++starts_[values[entries[i]].member + 1];
  std::partial_sum(starts_.begin(), starts_.begin() + member_count + 1, starts_.begin());
  auto next = starts_;
  for (uint32_t i = 0; i < count; ++i) {
    const NestedEntry entry = values[entries[i]];
    const uint32_t slot = next[entry.member]++;
    places[slot] = i;
    rows[slot] = entry.row;
  }
}

bool ListItems::next() {
  // Writing whole steps, which the padding allows, spares short lists a mispredicted loop.
  constexpr uint32_t kStep = 8;
  uint32_t* rows = rows_.data();
  uint32_t* places = places_.data();
  size_t size = 0;
  uint32_t place = place_;
  uint32_t given = items_given_;
  for (; place < count_; ++place, given = 0) {
    const NestedEntry list = values_[entries_[place]];
    const auto taken = static_cast<uint32_t>(std::min<size_t>(list.length - given, kBatchCapacity - size));
    uint32_t item = 0;
    do {
      for (uint32_t lane = 0; lane < kStep; ++lane) rows[size + item + lane] = list.row + given + item + lane;
      std::fill_n(places + size + item, kStep, place);
      item += kStep;
    } while (item < taken);
    size += taken;
    given += taken;
    if (given < list.length) break;
  }
  place_ = place;
  items_given_ = given;
  size_ = size;
  return size > 0;
}

}  // namespace thresher
