#include "api/explanation.h"

#include <fmt/core.h>
#include "catalog/stored_json.h"
#include "plan/explain.h"

namespace thresher {

namespace {

/// The members are DuckDB's. Each line of the text, such as `keys: a`, becomes one of `extra_info`.
std::string node_json(const std::vector<QueryProfile::Node>& nodes, size_t place) {
  const QueryProfile::Node& node = nodes[place];
  std::map<std::string, std::string> details;
  for (const auto* lines : {&node.details, &node.decisions}) {
    for (const std::string& line : *lines) {
      const size_t colon = line.find(": ");
      std::string& text = details[colon == std::string::npos ? "note" : line.substr(0, colon)];
      text += (text.empty() ? "" : "; ") + (colon == std::string::npos ? line : line.substr(colon + 2));
    }
  }
  if (node.estimated_rows >= 0) details["Estimated Cardinality"] = fmt::format("{:.0f}", node.estimated_rows);
  std::string extra;
  for (const auto& [label, text] : details)
    extra += fmt::format("{}{}:{}", extra.empty() ? "" : ",", stored_string(label), stored_string(text));
  StoredObjectWriter object;
  object.string("name", node.title).json("extra_info", "{" + extra + "}");
  if (node.rows) object.integer("rows", *node.rows).json("time_ms", fmt::format("{:.3f}", node.time));
  object.json("children", stored_array(node.inputs, [&](size_t input) { return node_json(nodes, input); }));
  return object.finish();
}

Cursor explained_as_json(bool is_analyzed, const std::vector<QueryProfile::Node>& nodes) {
  return Cursor::explained(is_analyzed, "[" + node_json(nodes, 0) + "]\n");
}

}  // namespace

Cursor explain_here(const StatementRun& run, const Plan& plan) {
  if (!run.explains_as_json()) return Cursor::explained(false, explain_plan(plan));
  std::vector<QueryProfile::Node> nodes;
  for (const OutlineNode& node : outline_plan(plan))
    nodes.push_back({.title = node.title,
                     .details = node.lines,
                     .estimated_rows = node.estimated_rows,
                     .inputs = node.inputs});
  return explained_as_json(false, nodes);
}

Cursor explain_stages(const StatementRun& run, ClusterQuery& query, const std::string& heading) {
  const std::string text = query.explain();
  return run.explains_as_json() ? explained_as_json(false, query.profile().nodes)
                                : Cursor::explained(false, heading + text);
}

Cursor explain_analyzed(const StatementRun& run, const RunningQuery& query,
                        const std::vector<PassTime>& pass_times, const std::string& heading) {
  if (run.explains_as_json()) return explained_as_json(true, query.profile().nodes);
  double total = 0;
  std::string passes;
  for (const auto& [name, seconds] : pass_times) {
    total += seconds;
    passes += fmt::format("  {}: {:.3f} ms\n", name, seconds * 1000);
  }
  return Cursor::explained(true, fmt::format("{}{}Optimizer: {:.3f} ms\n{}", heading,
                                             profile_text(query.profile()), total * 1000, passes));
}

}  // namespace thresher
