#pragma once

#include <memory>
#include <string>
#include <vector>

#include "plan/plan_node.h"

namespace thresher {

class TableSource;

/// A plan as bytes, for the same build to read. It names its tables by their place in `sources`.
struct SerializedPlan {
  std::string bytes;
  std::vector<std::shared_ptr<const TableSource>> sources;
};

SerializedPlan serialize_plan(const Plan& plan);
Plan deserialize_plan(const SerializedPlan& serialized);

}  // namespace thresher
