#pragma once

#include <set>

#include "plan/nodes.h"

namespace thresher {

/// The places of a set's keys among those of its aggregate.
using GroupingSet = std::set<size_t>;

/// Makes an aggregate group by each of the sets in one pass. It then also gives `set_number`, a BIGINT
/// from 1.
PlanPtr group_by_sets(std::unique_ptr<AggregateNode> aggregate, const std::vector<GroupingSet>& sets,
                      const PlanColumn& set_number, IdSource& ids);

}  // namespace thresher
