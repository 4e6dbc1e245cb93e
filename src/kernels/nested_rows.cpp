#include "kernels/nested_rows.h"

#include <algorithm>
#include <numeric>

#include <array>
#include <bit>
#include "kernels/gather.h"
#include "kernels/group_by_tag.h"
#include "kernels/simd_target.h"

namespace thresher {

const uint32_t* rows_of_entries(const NestedEntry* values, const uint32_t* entries, size_t count,
                                uint32_t* scratch) {
  std::array<NestedEntry, kBatchCapacity> gathered;
  if (entries != identity_indices()) {
    gather_values(values, sizeof(NestedEntry), entries, count, gathered.data());
    values = gathered.data();
  }
  const bool is_in_order = run_for_cpu([=] {
    uint32_t difference = 0;
    for (uint32_t i = 0; i < static_cast<uint32_t>(count); ++i)
      difference |= (scratch[i] = static_cast<uint32_t>(std::bit_cast<uint64_t>(values[i]))) ^ i;
    return difference == 0;
  });
  return is_in_order ? identity_indices() : scratch;
}

MemberGroups::MemberGroups(const NestedEntry* values, const uint32_t* entries, size_t count,
                           size_t member_count)
    : member_count_(member_count), places_(count), rows_(count) {
  static constexpr auto kMembers = [] {
    std::array<uint8_t, LogicalType::kMaxUnionMembers> numbers;
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
  std::array<uint8_t, kBatchCapacity> tags;
  for (size_t i = 0; i < count; ++i) tags[i] = static_cast<uint8_t>(values[entries[i]].member);
  uint32_t* places = places_.data();
  uint32_t* rows = rows_.data();
  group_by_tag(tags.data(), count, std::span(kMembers).first(member_count), places, starts_.data());
  for (size_t i = 0; i < count; ++i) rows[i] = values[entries[places[i]]].row;
}

bool ListItems::next() {
  run_for_cpu([this] { expand(); });
  return size_ > 0;
}

[[gnu::always_inline]] inline void ListItems::expand() {
  // Writing whole steps, which the padding allows, spares short lists a mispredicted loop.
  constexpr uint32_t kStep = 8;
  uint32_t* rows = rows_.data();
  uint32_t* places = places_.data();
  size_t size = 0;
  uint32_t place = place_;
  uint32_t given = items_given_;
  const NestedEntry* values = values_;
  const uint32_t* entries = entries_;
  for (const size_t count = count_; place < count; ++place, given = 0) {
    const NestedEntry list = values[entries[place]];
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
}

}  // namespace thresher
