#pragma once

#include <nanobind/nanobind.h>

#include "stores/store.h"

namespace thresher::python {

/// A store that calls a `FileSystemStore` of the package, on whichever thread needs it.
std::shared_ptr<Store> python_store(nanobind::handle store);

}  // namespace thresher::python
