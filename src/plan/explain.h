#pragma once

#include <string>
#include <vector>

#include "plan/plan_node.h"

namespace thresher {

/// A node of a plan, in words.
struct OutlineNode {
  std::string title;
  /// Negative if there is no estimate.
  double estimated_rows;
  std::vector<std::string> lines;
  /// Places in the outline.
  std::vector<size_t> inputs;
  const PlanNode* node = nullptr;
};

/// The root is the first.
std::vector<OutlineNode> outline_plan(const Plan& plan);
/// As an indented tree.
std::string outline_text(const std::vector<OutlineNode>& outline);

inline std::string explain_plan(const Plan& plan) { return outline_text(outline_plan(plan)); }

}  // namespace thresher
