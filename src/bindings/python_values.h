#pragma once

#include <nanobind/nanobind.h>

#include "vector/batch.h"

namespace thresher::python {

/// The rows of a result's batch, as a list of tuples of Python values.
nanobind::list to_tuples(const Batch& batch);

}  // namespace thresher::python
