#pragma once

#include <memory>
#include <vector>

#include "exec/aggregate/aggregate_states.h"
#include "exec/operator.h"
#include "kernels/compare.h"

namespace thresher {

/// Makes a hash aggregation whose keys are the input's first columns. It outputs the keys, then the
/// aggregates.
BlockingOperator make_grouped_aggregate(QueryContext& context, std::vector<LogicalType> key_types,
                                        std::vector<AggregateCall> calls, bool is_holistic);

/// Makes the same aggregation of morsels that come whole, and whose first keys lie in `ranges`, which ascend
/// and share at most their ends. It outputs a morsel's groups at its end, but for those of a range's ends and
/// of NULL. No call may depend on the order of the rows. If one of the `joins` between it and the scan
/// regroups its input, no group ends early.
std::shared_ptr<StreamingSink> make_clustered_aggregate(QueryContext& context,
                                                        std::vector<LogicalType> key_types,
                                                        std::vector<AggregateCall> calls,
                                                        std::vector<IntegerRange> ranges,
                                                        std::vector<std::shared_ptr<StreamingSink>> joins);

/// Makes an aggregation without keys, which outputs exactly one row.
BlockingOperator make_ungrouped_aggregate(std::vector<AggregateCall> calls);

}  // namespace thresher
