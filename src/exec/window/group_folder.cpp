#include "exec/window/group_folder.h"
#include "exec/query_context.h"
#include "kernels/take.h"

namespace thresher {

GroupFolder::GroupFolder(QueryContext& context, const AggregateFunction& function)
    : context_(context), result_type_(function.result_type), accumulator_(function.make_accumulator()) {
  const std::unique_ptr<Accumulator> unused = function.make_accumulator();
  unused->resize(1);
  unused->export_states({zero_indices(), 1}, empty_state_);
}

void GroupFolder::start(size_t group_count) {
  group_count_ = group_count;
  accumulator_->resize(0);
  accumulator_->resize(group_count);
  // An accumulator expects a row for each new group, and a frame may have none.
  std::vector<Vector> nothing(empty_state_.size());
  for (size_t i = 0; i < nothing.size(); ++i) take(empty_state_[i], zero_indices(), group_count, nothing[i]);
  accumulator_->merge(nothing, {identity_indices(), group_count});
}

void GroupFolder::read_from(std::span<const StoredColumn> columns, bool are_states) {
  flush();
  columns_ = columns;
  are_states_ = are_states;
}

void GroupFolder::flush() {
  if (pending_ == 0) return;
  context_.raise_if_stopped();
  std::vector<Vector> values;
  for (const StoredColumn& column : columns_) values.push_back(column.gather(rows_.data(), pending_));
  const GroupIds groups{groups_.data(), std::exchange(pending_, 0)};
  are_states_ ? accumulator_->merge(values, groups) : accumulator_->update(values, groups);
}

std::vector<StoredColumn> GroupFolder::fold_level(uint32_t size, size_t page_rows,
                                                  const std::function<void(uint32_t, uint32_t)>& fill) {
  std::vector<StoredColumn::Builder> builders;
  for (const Vector& column : empty_state_) builders.emplace_back(column.type(), page_rows);
  for (uint32_t first = 0; first < size; first += kBatchCapacity) {
    start(std::min<size_t>(kBatchCapacity, size - first));
    for (uint32_t group = 0; group < group_count_; ++group) fill(group, first + group);
    flush();
    std::vector<Vector> states;
    accumulator_->export_states({identity_indices(), group_count_}, states);
    for (size_t column = 0; column < states.size(); ++column)
      builders[column].append(states[column], group_count_);
  }
  std::vector<StoredColumn> level;
  for (StoredColumn::Builder& builder : builders) level.push_back(builder.finish());
  return level;
}

Vector GroupFolder::results() {
  flush();
  Vector result(result_type_);
  accumulator_->finalize(0, group_count_, result);
  return result;
}

}  // namespace thresher
