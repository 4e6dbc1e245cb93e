#include "plan/window_node.h"

#include <fmt/core.h>

#include "functions/aggregate_function.h"
#include "plan/field_visitor.h"

namespace thresher {

namespace {

void visit_frame(FieldVisitor& visitor, WindowNode::Frame& frame) {
  visitor.scalar(frame.unit);
  visitor.scalar(frame.start.kind);
  visitor.scalar(frame.end.kind);
  visitor.scalar(frame.exclusion);
  if (frame.is_whole_partition()) return;
  visitor.text(fmt::format(" {} ", to_sql(frame.unit)));
  visitor.expression(frame.range_key);
  visitor.text(frame.range_key ? " BETWEEN " : "BETWEEN ");
  visitor.expression(frame.start.value);
  visitor.text(fmt::format("{} AND ", to_sql(frame.start.kind)));
  visitor.expression(frame.end.value);
  visitor.text(fmt::format("{}{}", to_sql(frame.end.kind), to_sql(frame.exclusion)));
}

}  // namespace

std::vector<PlanColumn> WindowNode::output() const {
  std::vector<PlanColumn> columns = inputs[0]->output();
  for (const Call& call : calls) columns.push_back(call.column);
  return columns;
}

void WindowNode::visit_fields(FieldVisitor& visitor) {
  visitor.line("partition by");
  visitor.expressions(partition_by);
  visitor.scalar(is_clustered);
  if (is_clustered) visitor.text(" (in stored order)");
  visitor.line("order by");
  visit_sort_keys(visitor, order_by);
  visitor.line("adds");
  visitor.list(calls, [&](Call& call) {
    visitor.column(call.column);
    visitor.scalar(call.function);
    if (call.function == WindowFunction::Aggregate) visitor.aggregate(call.aggregate);
    visitor.scalar(call.distinct);
    visitor.scalar(call.ignores_nulls);
    visitor.text(fmt::format(" := {}({}",
                             call.aggregate ? call.aggregate->name : window_function_name(call.function),
                             call.distinct ? "DISTINCT " : ""));
    visitor.expressions(call.arguments);
    visitor.text(call.ignores_nulls ? " IGNORE NULLS)" : ")");
    visit_frame(visitor, call.frame);
  });
  visitor.line("top rows of each partition");
  visitor.scalar(limit);
  if (limit) visitor.text(std::to_string(*limit));
}

}  // namespace thresher
