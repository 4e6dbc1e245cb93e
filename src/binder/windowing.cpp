#include "binder/windowing.h"

#include <algorithm>

#include "functions/aggregate_function.h"

namespace thresher {

namespace {

bool same(const ExprPtr& left, const ExprPtr& right) {
  return left && right ? same_expression(*left, *right) : left == right;
}

bool same_key(const SortNode::Key& left, const SortNode::Key& right) {
  return left.descending == right.descending && left.nulls_first == right.nulls_first &&
         same(left.expr, right.expr);
}

bool same_frame(const WindowNode::Frame& left, const WindowNode::Frame& right) {
  return left.unit == right.unit && left.exclusion == right.exclusion &&
         left.start.kind == right.start.kind && left.end.kind == right.end.kind &&
         same(left.start.value, right.start.value) && same(left.end.value, right.end.value);
}

bool same_call(const WindowNode::Call& left, const WindowNode::Call& right) {
  return left.function == right.function &&
         (!left.aggregate || left.aggregate->name == right.aggregate->name) &&
         left.column.type == right.column.type && left.distinct == right.distinct &&
         left.ignores_nulls == right.ignores_nulls && same_frame(left.frame, right.frame) &&
         std::ranges::equal(left.arguments, right.arguments, same);
}

}  // namespace

ExprPtr Windowing::add(ExprList partition_by, std::vector<SortNode::Key> order_by, WindowNode::Call call) {
  auto node = std::ranges::find_if(nodes_, [&](const auto& each) {
    return std::ranges::equal(each->partition_by, partition_by, same) &&
           std::ranges::equal(each->order_by, order_by, same_key);
  });
  if (node == nodes_.end()) {
    node = nodes_.insert(node, std::make_unique<WindowNode>());
    (*node)->partition_by = std::move(partition_by);
    (*node)->order_by = std::move(order_by);
  }
  for (const WindowNode::Call& earlier : (*node)->calls) {
    if (same_call(earlier, call)) return earlier.column.reference();
  }
  call.column.id = ids_.next();
  columns_.insert(call.column.id);
  return (*node)->calls.emplace_back(std::move(call)).column.reference();
}

PlanPtr number_rows(PlanPtr input, const PlanColumn& number, ExprList partition_by,
                    std::vector<SortNode::Key> order_by) {
  auto window = std::make_unique<WindowNode>();
  window->inputs.push_back(std::move(input));
  window->partition_by = std::move(partition_by);
  window->order_by = std::move(order_by);
  window->calls.push_back({number, WindowFunction::RowNumber});
  return window;
}

}  // namespace thresher
