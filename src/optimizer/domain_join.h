#pragma once

#include <vector>

#include "plan/nodes.h"

namespace thresher {

/// Decorrelates any join, as in Neumann and Kemper's "Unnesting Arbitrary Queries": the right input is
/// computed for all distinct values of `correlated`, the left columns that it refers to, at once, and joined
/// on them. The left input refers to nothing outside itself. Joins inside the right one may be left
/// correlated with their own left inputs.
PlanPtr join_through_domain(PlanPtr join, const std::vector<PlanColumn>& correlated, IdSource& ids);

}  // namespace thresher
