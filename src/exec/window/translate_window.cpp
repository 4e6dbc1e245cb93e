#include <algorithm>
#include "exec/pipeline_builder.h"
#include "exec/window/group_top_filter.h"
#include "exec/window/window.h"
#include "plan/window_node.h"

namespace thresher {

Stream PipelineBuilder::translate_window(const WindowNode& window, const ColumnSet& wanted) {
  ColumnSet below = referenced_columns(window);
  below.insert(wanted.begin(), wanted.end());
  Stream stream = translate(*window.inputs[0], std::move(below));

  ExprList inputs = stream.references(wanted);
  WindowSpec spec{.kept_columns = inputs.size(), .limit = window.limit};
  std::vector<PlanColumn> output;
  for (const ExprPtr& column : inputs) output.push_back({column->column, column->type});
  for (const ExprPtr& key : window.partition_by) spec.partition_by.push_back(place_in(inputs, key));
  for (const SortNode::Key& key : window.order_by)
    spec.order_by.push_back({place_in(inputs, key.expr), key.descending, key.nulls_first});
  for_each_expression(const_cast<WindowNode&>(window), [&](ExprPtr& expr) {
    if (expr->kind != ExprKind::Constant) place_in(inputs, expr);
  });
  const auto channel = [&](const ExprPtr& expr) -> size_t {
    if (!expr) return 0;
    if (expr->kind != ExprKind::Constant) return place_in(inputs, expr);
    spec.constants.push_back(expr->value);
    return inputs.size() + spec.constants.size() - 1;
  };
  for (const WindowNode::Call& call : window.calls) {
    const WindowNode::Frame& frame = call.frame;
    std::vector<size_t> arguments;
    for (const ExprPtr& argument : call.arguments) arguments.push_back(channel(argument));
    spec.calls.push_back({call.function,
                          call.column.type,
                          call.aggregate,
                          std::move(arguments),
                          call.distinct,
                          call.ignores_nulls,
                          frame.is_whole_partition(),
                          frame.is_whole_partition() ? FrameUnit::Rows : frame.unit,
                          {frame.start.kind, channel(frame.start.value)},
                          {frame.end.kind, channel(frame.end.value)},
                          frame.exclusion,
                          channel(frame.range_key)});
    output.push_back(call.column);
  }
  consolidate(stream);
  project(stream, inputs);
  spec.types = stream.types;
  // Without an order, all the rows of a partition have the first rank.
  const bool numbers_rows = std::ranges::all_of(
      window.calls, [](const auto& call) { return call.function == WindowFunction::RowNumber; });
  const auto ordering = std::ranges::find_if(spec.order_by, [&](const SortKey& key) {
    return std::ranges::count(spec.partition_by, key.channel) == 0;
  });
  const auto first_key = ordering == spec.order_by.end() ? std::nullopt : std::optional(*ordering);
  if (spec.limit && (first_key ? !spec.types[first_key->channel].is_nested() : numbers_rows)) {
    append(stream, make_group_top_filter(context_, spec.types, spec.partition_by, first_key, *spec.limit));
    stream.may_be_sparse = true;
  } else {
    spec.is_clustered = window.is_clustered;
  }
  const auto [sink, rounds] = make_window(context_, std::move(spec));
  return start(rounds, output, end(std::move(stream), sink));
}

}  // namespace thresher
