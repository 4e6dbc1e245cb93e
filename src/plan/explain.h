#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "plan/plan_node.h"

namespace thresher {

/// Lines to print under nodes, such as what running them measured.
using PlanNotes = std::unordered_map<const PlanNode*, std::vector<std::string>>;

/// The plan as an indented tree.
std::string explain_plan(const Plan& plan, const PlanNotes& notes = {});

}  // namespace thresher
