#pragma once

#include "plan/nodes.h"

namespace thresher {

/// Whether each batch of a shared subplan can go to all its readers at once, so that no rows are kept.
bool can_stream(const WithNode& with);

}  // namespace thresher
