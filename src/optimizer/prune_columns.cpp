#include "optimizer/passes.h"
#include "plan/window_node.h"

namespace thresher {

namespace {

/// Column ids are unique in a plan, so one set of those in use serves, provided that whatever can refer to a
/// node's columns is visited before it: its parent, a join's right input, the readers of a shared subplan.
class Pruner {
 public:
  explicit Pruner(ColumnSet used) : used_(std::move(used)) {}

  void prune(PlanPtr& node) {
    while (is_idle(*node)) node = std::move(node->inputs[0]);
    if (auto* project = node->as<ProjectNode>()) drop_unused(project->definitions);
    if (auto* aggregate = node->as<AggregateNode>()) drop_unused(aggregate->calls);
    if (auto* values = node->as<ValuesNode>()) drop_unused(values->columns, values->rows);
    if (auto* all = node->as<UnionNode>()) drop_unused(all->columns, all->branches);
    if (auto* expand = node->as<ExpandNode>()) drop_unused(expand->columns, expand->rows);
    used_.merge(referenced_columns(*node));
    if (auto* scan = node->as<ScanNode>()) drop_unused(scan->columns);
    if (auto* reuse = node->as<ReuseNode>()) {
      drop_unused(reuse->columns);
      for (const ReuseNode::Column& column : reuse->columns) used_.insert(column.original);
    }
    for (size_t input = node->inputs.size(); input-- > 0;) prune(node->inputs[input]);
  }

 private:
  /// Whether the node only adds columns that are not used.
  bool is_idle(PlanNode& node) const {
    if (auto* project = node.as<ProjectNode>()) {
      drop_unused(project->definitions);
      return project->definitions.empty();
    }
    if (auto* window = node.as<WindowNode>()) {
      drop_unused(window->calls);
      return window->calls.empty();
    }
    const auto* join = node.as<JoinNode>();
    return join != nullptr && join->join_kind == JoinKind::Mark && !used_.contains(join->mark.id);
  }

  template <typename Item>
  void drop_unused(std::vector<Item>& items) const {
    std::erase_if(items, [&](const Item& item) { return !used_.contains(item.column.id); });
  }

  void drop_unused(std::vector<PlanColumn>& columns, std::vector<ExprList>& rows) const {
    for (ExprList& row : rows) {
      ExprList kept;
      for (size_t i = 0; i < columns.size(); ++i) {
        if (used_.contains(columns[i].id)) kept.push_back(row[i]);
      }
      row = std::move(kept);
    }
    std::erase_if(columns, [&](const PlanColumn& column) { return !used_.contains(column.id); });
  }

  ColumnSet used_;
};

}  // namespace

void prune_columns(Plan& plan, const OptimizerOptions& /*options*/) {
  Pruner(column_ids(plan.result)).prune(plan.root);
}

}  // namespace thresher
