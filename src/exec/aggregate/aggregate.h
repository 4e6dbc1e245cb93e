#pragma once

#include <memory>
#include <vector>

#include "exec/aggregate/aggregate_states.h"
#include "exec/operator.h"

namespace thresher {

/// The keys are the input's first columns. Gives the keys and then the aggregates.
BlockingOperator make_grouped_aggregate(QueryContext& context, std::vector<LogicalType> key_types,
                                        std::vector<AggregateCall> calls);

/// Gives exactly one row.
BlockingOperator make_ungrouped_aggregate(std::vector<AggregateCall> calls);

}  // namespace thresher
