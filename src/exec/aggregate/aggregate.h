#pragma once

#include <memory>
#include <vector>

#include "exec/aggregate/aggregate_states.h"
#include "exec/operator.h"

namespace thresher {

/// The source gives the keys and then the aggregates, once the sink has finished.
struct AggregateOperators {
  std::shared_ptr<Sink> sink;
  std::shared_ptr<Source> source;
};

/// The keys are the input's first columns.
AggregateOperators make_grouped_aggregate(std::vector<LogicalType> key_types,
                                          std::vector<AggregateCall> calls, const ExecutionOptions& options);

/// Gives exactly one row.
AggregateOperators make_ungrouped_aggregate(std::vector<AggregateCall> calls);

}  // namespace thresher
