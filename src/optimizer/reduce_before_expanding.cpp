#include <algorithm>

#include "functions/aggregate_function.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"

namespace thresher {

namespace {

/// Computes an aggregate's calls in two steps: in `partial`, and from its results.
class TwoSteps {
 public:
  TwoSteps(AggregateNode& partial, AggregateNode& total, IdSource& ids)
      : partial_(partial), total_(total), ids_(ids) {}

  static bool can_split(const AggregateNode::Call& call) {
    const std::string& name = call.function->name;
    return !call.distinct && (name == "count" || name == "min" || name == "max" ||
                              ((name == "sum" || name == "avg") && call.arguments[0]->type.is_numeric()));
  }

  ExprPtr split(const AggregateNode::Call& call) {
    const std::string& name = call.function->name;
    if (name != "avg") return make_cast(combine(name, call.arguments), call.column.type);
    return make_call("/", {make_cast(combine("sum", call.arguments), TypeId::Double),
                           make_cast(combine("count", call.arguments), TypeId::Double)});
  }

 private:
  ExprPtr combine(const std::string& name, const ExprList& arguments) {
    return add_call(total_, name == "count" ? "sum" : name, {add_call(partial_, name, arguments)});
  }

  ExprPtr add_call(AggregateNode& aggregate, const std::string& name, ExprList arguments) {
    std::vector<LogicalType> types;
    for (const ExprPtr& argument : arguments) types.push_back(argument->type);
    const auto function = bind_aggregate_function(name, std::move(types));
    for (size_t i = 0; i < arguments.size(); ++i)
      arguments[i] = make_cast(arguments[i], function->parameter_types[i]);
    return aggregate.calls
        .emplace_back(ids_.column(function->result_type, name), function, std::move(arguments))
        .column.reference();
  }

  AggregateNode& partial_;
  AggregateNode& total_;
  IdSource& ids_;
};

}  // namespace

void reduce_before_expanding(Plan& plan, const OptimizerOptions& /*options*/) {
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) {
    auto* total = node->as<AggregateNode>();
    auto* expand = total != nullptr ? total->inputs[0]->as<ExpandNode>() : nullptr;
    if (expand == nullptr || !std::ranges::all_of(total->calls, TwoSteps::can_split)) return;

    const std::vector<AggregateNode::Call> calls = std::exchange(total->calls, {});
    ColumnSet keys = referenced_columns(*total);
    keys.merge(referenced_columns(*expand));
    auto partial = make_aggregate(std::move(expand->inputs[0]), {});
    Substitution grouped;
    for (const PlanColumn& column : partial->inputs[0]->output()) {
      if (keys.contains(column.id))
        grouped[column.id] =
            partial->keys.emplace_back(plan.ids.column(column.type, column.name), column.reference())
                .column.reference();
    }
    // Without keys it would give a row for no input.
    if (partial->keys.empty()) add_group_key(*partial, make_boolean(true), plan.ids);
    substitute_in_node(*expand, grouped);
    substitute_in_node(*total, grouped);
    std::vector<Definition> results;
    for (const AggregateNode::Call& call : calls)
      results.push_back({call.column, TwoSteps(*partial, *total, plan.ids).split(call)});
    expand->inputs[0] = std::move(partial);
    node = make_project(std::move(node), std::move(results));
  });
}

}  // namespace thresher
