#pragma once

#include <string>

#include "io/table_source.h"

struct ArrowArrayStream;

namespace thresher {

/// Reads the stream to its end, releases it, and returns a table that borrows its arrays.
TableSourcePtr import_arrow_stream(std::string name, ArrowArrayStream* stream);

}  // namespace thresher
