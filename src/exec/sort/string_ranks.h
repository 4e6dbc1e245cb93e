#pragma once

#include "exec/query_context.h"
#include "vector/vector.h"

namespace thresher {

/// If few of the `count` strings of a flat column are distinct, replaces it with integers that order as they
/// do. Those fit a sort's prefix whole.
Job rank_strings(QueryContext& context, Vector& column, size_t count);

}  // namespace thresher
