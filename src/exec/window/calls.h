#pragma once

#include <functional>

#include "exec/window/sorted_part.h"

namespace thresher {

/// Computes a call for some rows. One worker uses it.
using CallEvaluator = std::function<Vector(const RowPlaces&)>;
/// Holds what a call has worked out about a part, and makes evaluators. The part and the call outlive it.
using PreparedCall = std::function<CallEvaluator()>;

// Each is in the file of its name.

PreparedCall ranking(const SortedPart& part, const WindowCall& call);
/// `lead`, `lag`, and the first, last or nth value.
PreparedCall navigation(QueryContext& context, const SortedPart& part, const WindowCall& call);
PreparedCall partition_aggregate(QueryContext& context, const SortedPart& part, const WindowCall& call);
PreparedCall frame_aggregate(QueryContext& context, const SortedPart& part, const WindowCall& call);
PreparedCall frame_distinct(QueryContext& context, const SortedPart& part, const WindowCall& call);
PreparedCall frame_mode(QueryContext& context, const SortedPart& part, const WindowCall& call);
PreparedCall frame_quantiles(QueryContext& context, const SortedPart& part, const WindowCall& call);

/// Chooses among those.
PreparedCall prepare_call(QueryContext& context, const SortedPart& part, const WindowCall& call);

}  // namespace thresher
