#pragma once

#include <nanobind/nanobind.h>

#include "plan/host_function.h"

namespace thresher::python {

/// The engine's side of a Python function. It holds no Python object: Python's threads take its calls.
struct Function {
  HostFunctionPtr host;
};

void define_functions(nanobind::module_& module);

}  // namespace thresher::python
