#include "exec/aggregate/aggregate_states.h"

#include <algorithm>

namespace thresher {

bool follow_input_order(std::span<const AggregateCall> calls) {
  return std::ranges::any_of(calls, [](const auto& call) { return call.function->follows_input_order; });
}

AggregateStates::AggregateStates(std::span<const AggregateCall> calls) : calls_(calls) {
  for (const AggregateCall& call : calls) accumulators_.push_back(call.function->make_accumulator());
}

void AggregateStates::resize(size_t group_count) {
  for (const auto& accumulator : accumulators_) accumulator->resize(group_count);
}

void AggregateStates::update(std::span<const Vector> columns, GroupIds groups) {
  for (size_t i = 0; i < calls_.size(); ++i) {
    for (const size_t channel : calls_[i].channels) arguments_.push_back(columns[channel]);
    accumulators_[i]->update(arguments_, groups);
    arguments_.clear();
  }
}

void AggregateStates::export_states(std::span<const uint32_t> groups, std::vector<Vector>& columns) {
  for (const auto& accumulator : accumulators_) accumulator->export_states(groups, columns);
}

void AggregateStates::merge(std::span<const Vector> states, GroupIds groups) {
  for (size_t i = 0; i < calls_.size(); ++i) {
    const size_t width = calls_[i].function->state_width;
    accumulators_[i]->merge(states.first(width), groups);
    states = states.subspan(width);
  }
}

void AggregateStates::finalize(size_t first, size_t count, std::vector<Vector>& columns) {
  for (const auto& accumulator : accumulators_) accumulator->finalize(first, count, columns.emplace_back());
}

}  // namespace thresher
