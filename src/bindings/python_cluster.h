#pragma once

#include <nanobind/nanobind.h>

#include "cluster/cluster.h"

namespace thresher::python {

/// The cluster that a `thresher._ray.RayCluster` stands for. Any thread may use it, and takes the GIL to.
std::shared_ptr<Cluster> adopt_cluster(nanobind::handle cluster);

/// The worker's side: `run_task`, and the `build` that it is of.
void define_tasks(nanobind::module_& module);

}  // namespace thresher::python
