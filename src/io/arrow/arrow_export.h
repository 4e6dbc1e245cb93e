#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "vector/batch.h"

struct ArrowArrayStream;

namespace thresher {

/// Gives the next batch of a result, or nothing at its end. May raise.
using BatchProducer = std::function<std::optional<Batch>()>;

/// Fills `out` with a stream that pulls from `next` as it is read, and destroys `next` when released.
void export_arrow_stream(std::vector<Field> fields, BatchProducer next, ArrowArrayStream* out);

}  // namespace thresher
