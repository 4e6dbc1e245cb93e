#include "optimizer/streaming.h"

namespace thresher {

namespace {

/// Counts the subplan's readers. Returns whether each is the input of an aggregation that runs once.
bool feeds_only_aggregates(const PlanNode& node, uint32_t subplan, size_t& readers) {
  const size_t earlier = readers;
  for (const PlanPtr& input : node.inputs) {
    const auto* reuse = input->as<ReuseNode>();
    const bool is_reader = reuse != nullptr && reuse->subplan == subplan;
    readers += is_reader ? 1 : 0;
    if (is_reader ? node.kind != NodeKind::Aggregate : !feeds_only_aggregates(*input, subplan, readers))
      return false;
  }
  return node.kind != NodeKind::Recursion || readers == earlier;
}

}  // namespace

bool can_stream(const WithNode& with) {
  // The tables of more aggregations would push one another out of the cache, and of memory.
  constexpr size_t kMostReaders = 8;
  size_t readers = 0;
  return feeds_only_aggregates(with, with.subplan, readers) && readers <= kMostReaders;
}

}  // namespace thresher
