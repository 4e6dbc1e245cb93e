#include <algorithm>

#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "optimizer/streaming.h"
#include "plan/serialize.h"
#include "scan/table.h"

namespace thresher {

namespace {

constexpr size_t kMostInlinedReaders = 4;

/// The rows that it scans, if it only scans, filters and joins, and gives the same rows every time.
std::optional<double> rows_to_repeat(PlanNode& node) {
  bool repeats = node.kind == NodeKind::Scan || node.kind == NodeKind::Filter ||
                 node.kind == NodeKind::Project || node.kind == NodeKind::Join;
  for_each_expression(node, [&](const ExprPtr& expr) { repeats = repeats && !is_volatile(*expr); });
  if (!repeats) return std::nullopt;
  double rows = node.kind == NodeKind::Scan ? node.as<ScanNode>()->splits->row_count() : 0;
  for (const PlanPtr& input : node.inputs) {
    const std::optional<double> below = rows_to_repeat(*input);
    if (!below) return std::nullopt;
    rows += *below;
  }
  return rows;
}

/// Whether reading it again is quicker than keeping its rows, which also loses their dictionaries.
bool is_plain_scan(const PlanNode& node) {
  const auto* scan = node.as<ScanNode>();
  return scan != nullptr && scan->filters.empty() && scan->splits->is_seekable() &&
         !scan->splits->is_remote();
}

/// Computes the reader's columns from a copy of the shared plan.
PlanPtr copy_for(const ReuseNode& reader, const SerializedPlan& shared, IdSource& ids) {
  PlanPtr copy = deserialize_plan(shared).root;
  Substitution renamed;
  rewrite_bottom_up(copy, [&](const PlanPtr& node) {
    for (const PlanColumn& column : node->output())
      renamed.try_emplace(column.id, ids.column(column.type, column.name).reference());
  });
  rename_columns(*copy, renamed);
  std::vector<Definition> definitions;
  for (const ReuseNode::Column& column : reader.columns)
    definitions.push_back({column.column, renamed.at(column.original)});
  return make_project(std::move(copy), std::move(definitions));
}

}  // namespace

void inline_shared(Plan& plan, const OptimizerOptions& options) {
  bool has_inlined = false;
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    const auto* with = node->as<WithNode>();
    if (with == nullptr) return;
    const std::optional<double> scanned = rows_to_repeat(*node->inputs[0]);
    if (!scanned || (node->inputs[0]->estimated_rows <= 2 * *scanned &&
                     (!is_plain_scan(*node->inputs[0]) || can_stream(*with))))
      return;
    std::vector<PlanPtr*> readers;
    rewrite_bottom_up(node->inputs[1], [&](PlanPtr& below) {
      if (const auto* reuse = below->as<ReuseNode>(); reuse != nullptr && reuse->subplan == with->subplan)
        readers.push_back(&below);
    });
    if (readers.size() > kMostInlinedReaders) return;
    const SerializedPlan shared = serialize_plan({std::move(node->inputs[0]), {}, IdSource()});
    for (PlanPtr* reader : readers) *reader = copy_for(*(*reader)->as<ReuseNode>(), shared, plan.ids);
    node = std::move(node->inputs[1]);
    has_inlined = true;
  });
  if (has_inlined) prune_columns(plan, options);
}

}  // namespace thresher
