#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "plan/plan_node.h"

namespace thresher {

class TableSource;
struct HostFunction;

/// A plan as bytes, for the same build to read. It names its tables by their place in `sources`, and the
/// host's functions by their names.
struct SerializedPlan {
  std::string bytes;
  std::vector<std::shared_ptr<const TableSource>> sources;
  std::map<std::string, std::shared_ptr<const HostFunction>> functions;
};

SerializedPlan serialize_plan(const Plan& plan);
Plan deserialize_plan(const SerializedPlan& serialized);

}  // namespace thresher
