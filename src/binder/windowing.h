#pragma once

#include "plan/window_node.h"
#include "syntax/tree.h"

namespace thresher {

/// The window calls of one SELECT. Those with the same partitions and order share a node.
class Windowing {
 public:
  explicit Windowing(IdSource& ids) : ids_(ids) {}

  /// Names the call's column and gives it an id, unless an equal call has one.
  ExprPtr add(ExprList partition_by, std::vector<SortNode::Key> order_by, WindowNode::Call call);

  const ColumnSet& columns() const { return columns_; }
  /// They have no inputs yet.
  std::vector<std::unique_ptr<WindowNode>>& nodes() { return nodes_; }

 private:
  IdSource& ids_;
  std::vector<std::unique_ptr<WindowNode>> nodes_;
  ColumnSet columns_;
};

/// With what it inherits from the named windows.
syntax::Window resolve_window(syntax::Window window, std::span<const syntax::Select::NamedWindow> named);

/// Adds `number`, the row_number() of each row.
PlanPtr number_rows(PlanPtr input, const PlanColumn& number, ExprList partition_by = {},
                    std::vector<SortNode::Key> order_by = {});

}  // namespace thresher
