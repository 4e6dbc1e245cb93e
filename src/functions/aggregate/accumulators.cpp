#include "functions/aggregate/accumulators.h"

#include "kernels/gather.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

GroupIds NullStripper::groups_of_valid_rows(const Vector& argument, GroupIds groups) {
  if (!argument.may_have_nulls()) return groups;
  const Rows valid = valid_rows(argument, Rows::all(groups.count), rows_.reuse<uint32_t>(kBatchCapacity));
  if (groups.ids == nullptr) return {nullptr, valid.count};
  auto* ids = ids_.reuse<uint32_t>(kBatchCapacity);
  gather_values(groups.ids, sizeof(uint32_t), valid.indices, valid.count, ids);
  return {ids, valid.count};
}

const Vector& NullStripper::strip(const Vector& argument, GroupIds& groups) {
  groups = groups_of_valid_rows(argument, groups);
  const uint32_t* rows = argument.may_have_nulls() ? rows_.data<uint32_t>() : identity_indices();
  return gathered(argument, {rows, groups.count}, values_);
}

void SeenGroups::resize(size_t group_count) {
  group_count_ = group_count;
  seen_prefix_ = std::min(seen_prefix_, group_count);
  if (group_count == 0) uses_flags_ = false;
  if (uses_flags_) flags_.resize(group_count, 0);
}

void SeenGroups::note(GroupIds groups, bool complete) {
  if (!uses_flags_ && complete) {
    seen_prefix_ = group_count_;
    return;
  }
  if (!uses_flags_) {
    flags_.assign(seen_prefix_, 1);
    flags_.resize(group_count_, 0);
    uses_flags_ = true;
  }
  const uint32_t* ids = groups.ids != nullptr ? groups.ids : zero_indices();
  for (size_t i = 0; i < groups.count; ++i) flags_[ids[i]] = 1;
}

void SeenGroups::apply(const uint32_t* groups, size_t first, Vector& result) const {
  if (!uses_flags_ && seen_prefix_ == group_count_) return;
  for (size_t i = 0; i < result.entry_count(); ++i) {
    const size_t group = groups != nullptr ? groups[i] : first + i;
    if (uses_flags_ ? flags_[group] == 0 : group >= seen_prefix_) result.set_null(i);
  }
}

}  // namespace thresher
