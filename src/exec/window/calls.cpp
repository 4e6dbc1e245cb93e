#include "exec/window/calls.h"

#include "functions/aggregate/quantile.h"
#include "functions/aggregate_function.h"

namespace thresher {

PreparedCall prepare_call(QueryContext& context, const SortedPart& part, const WindowCall& call) {
  if (call.function <= WindowFunction::Ntile) return ranking(part, call);
  if (call.function != WindowFunction::Aggregate) return navigation(context, part, call);
  if (call.covers_partition) return partition_aggregate(context, part, call);
  if (call.distinct) return frame_distinct(context, part, call);
  if (is_order_statistic(*call.aggregate)) return frame_quantiles(context, part, call);
  return call.aggregate->name == "mode" ? frame_mode(context, part, call)
                                        : frame_aggregate(context, part, call);
}

}  // namespace thresher
