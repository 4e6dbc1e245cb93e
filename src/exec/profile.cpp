#include "exec/profile.h"

#include <fmt/core.h>

#include "base/memory_budget.h"
#include "base/memory_size.h"
#include "exec/operator.h"
#include "exec/timeline.h"
#include "plan/explain.h"

namespace thresher {

namespace {

QueryProfile::Memory memory_of(const MemoryBudget& budget) { return {budget.peak(), budget.spilled()}; }

std::string memory_text(const QueryProfile::Memory& memory) {
  return memory_size_text(memory.peak) +
         (memory.spilled > 0 ? ", spilled: " + memory_size_text(memory.spilled) : "");
}

void add_measurements(QueryProfile::Node& node, const std::vector<std::shared_ptr<OperatorProfile>>& parts) {
  node.rows = 0;
  node.memory = memory_of(*parts[0]->budget);
  for (const auto& part : parts) {
    node.decisions.insert(node.decisions.end(), part->notes.begin(), part->notes.end());
    node.time += static_cast<double>(part->nanoseconds) / 1e6;
    *node.rows += part->counted_rows;
  }
}

}  // namespace

QueryProfile make_profile(const Plan& plan, const ProfilesByNode& operators, const Timeline& timeline,
                          const MemoryBudget& budget) {
  QueryProfile profile{.workers = timeline.worker_count(),
                       .wall_time = timeline.duration(),
                       .serial_time = timeline.duration() - parallel_time(timeline.spans()),
                       .memory = memory_of(budget)};
  std::unordered_map<const PlanNode*, size_t> places{{nullptr, QueryProfile::Span::kNoNode}};
  for (const OutlineNode& outlined : outline_plan(plan)) {
    places[outlined.node] = profile.nodes.size();
    profile.nodes.push_back({.title = outlined.title,
                             .details = outlined.lines,
                             .estimated_rows = outlined.estimated_rows,
                             .inputs = outlined.inputs});
    if (const auto found = operators.find(outlined.node); found != operators.end())
      add_measurements(profile.nodes.back(), found->second);
  }
  for (const auto& [worker, activity, start, end] : timeline.spans())
    profile.spans.push_back({worker, places.at(activity.from), places.at(activity.to), start, end});
  return profile;
}

std::string tree_text(const QueryProfile& profile) {
  std::vector<OutlineNode> outline;
  for (const QueryProfile::Node& node : profile.nodes) {
    std::vector<std::string> lines = node.details;
    lines.insert(lines.end(), node.decisions.begin(), node.decisions.end());
    if (node.rows) {
      lines.push_back(fmt::format("actual rows: {}", *node.rows));
      lines.push_back(fmt::format("time: {:.2f} ms, peak memory: {}", node.time, memory_text(node.memory)));
    }
    outline.push_back({node.title, node.estimated_rows, std::move(lines), node.inputs});
  }
  return outline_text(outline);
}

std::string profile_text(const QueryProfile& profile) {
  return fmt::format("{}Peak memory: {}\nWall time: {:.2f} ms, serial: {:.2f} ms\n", tree_text(profile),
                     memory_text(profile.memory), profile.wall_time, profile.serial_time);
}

}  // namespace thresher
