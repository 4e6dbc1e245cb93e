#include <algorithm>
#include <map>

#include "functions/scalar_function.h"
#include "io/scan_needs.h"
#include "io/table_source.h"
#include "optimizer/passes.h"
#include "plan/nodes.h"
#include "types/child_names.h"

namespace thresher {

namespace {

/// Finds the parts of each scanned struct that a plan looks at.
class PartFinder {
 public:
  /// Visits what defines a column before what refers to it.
  void visit(PlanNode& node) {
    for (const PlanPtr& input : node.inputs) visit(*input);
    if (auto* scan = node.as<ScanNode>()) {
      scans.push_back(scan);
      for (const ScanNode::Column& column : scan->columns)
        parts_[column.column.id] = &roots[column.column.id];
    }
    if (const auto* reuse = node.as<ReuseNode>()) {
      for (const ReuseNode::Column& column : reuse->columns)
        use(*make_column(column.original, column.column.type));
    }
    if (const auto* project = node.as<ProjectNode>()) {
      for (const auto& [column, expr] : project->definitions) {
        if (NeededParts* part = part_of(*expr)) {
          parts_[column.id] = part;
        } else {
          use(*expr);
        }
      }
    } else {
      for_each_expression(node, [&](ExprPtr& expr) { use(*expr); });
    }
  }

  void use(const Expr& expr) {
    if (NeededParts* part = part_of(expr)) {
      part->is_whole = true;
      return;
    }
    for (const ExprPtr& child : expr.children) use(*child);
  }

  std::vector<ScanNode*> scans;
  std::map<ColumnId, NeededParts> roots;

 private:
  /// Null unless the expression is a scanned column or one of its fields.
  NeededParts* part_of(const Expr& expr) {
    if (expr.kind == ExprKind::Column) return parts_[expr.column];
    if (expr.kind != ExprKind::Call ||
        (expr.function->name != "struct_extract" && expr.function->name != "array_extract"))
      return nullptr;
    const LogicalType& type = expr.children[0]->type;
    const std::optional<Value>& key = expr.function->arguments[1].constant;
    if (type.id() != TypeId::Struct || !key || key->type().id() != TypeId::Varchar) return nullptr;
    NeededParts* whole = part_of(*expr.children[0]);
    return whole != nullptr ? &whole->fields[type.children()[find_child(type, key->as_string()).value()].name]
                            : nullptr;
  }

  std::map<ColumnId, NeededParts*> parts_;
};

void collect_scans(PlanNode& node, std::vector<ScanNode*>& scans) {
  if (auto* scan = node.as<ScanNode>()) scans.push_back(scan);
  for (const PlanPtr& input : node.inputs) collect_scans(*input, scans);
}

}  // namespace

void narrow_sources(Plan& plan, const OptimizerOptions& /*options*/) {
  std::vector<ScanNode*> scans;
  collect_scans(*plan.root, scans);
  const auto has_struct = [](const ScanNode* scan) {
    return std::ranges::any_of(scan->columns, [](const ScanNode::Column& column) {
      return column.column.type.id() == TypeId::Struct;
    });
  };
  PartFinder finder;
  if (std::ranges::any_of(scans, has_struct)) {
    finder.visit(*plan.root);
    for (const PlanColumn& column : plan.result) finder.use(*column.reference());
  }
  for (ScanNode* scan : scans) {
    ScanNeeds needs{.filters = scan->filters};
    for (const auto& [column, field] : scan->columns)
      needs.columns.push_back({field, column.id, finder.roots[column.id]});
    if (TableSourcePtr narrow = scan->source->narrowed(needs)) scan->source = std::move(narrow);
  }
}

}  // namespace thresher
