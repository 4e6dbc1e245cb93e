#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "functions/scalar_function.h"
#include "optimizer/passes.h"
#include "optimizer/rewriting.h"
#include "plan/host_function.h"
#include "syntax/nesting.h"

namespace thresher {

namespace {

bool calls_host(const ExprPtr& expr) { return find_host_call(*expr) != nullptr; }

bool node_calls_host(PlanNode& node) {
  bool found = false;
  for_each_expression(node, [&](const ExprPtr& expr) { found = found || calls_host(expr); });
  return found;
}

/// Moves the host calls of expressions into projections on top of the input that they read. A guard is the
/// terms that hold for the rows on which the evaluator would have reached an expression.
class CallHoister {
 public:
  CallHoister(PlanPtr& input, IdSource& ids, size_t& added_nodes)
      : input_(input), ids_(ids), added_nodes_(added_nodes) {}

  ExprPtr hoist(const ExprPtr& expr, const ExprList& guard = {}) {
    if (!calls_host(expr)) return expr;
    if (expr->kind == ExprKind::Case) return hoist_case(*expr, guard);
    if (expr->kind == ExprKind::And || expr->kind == ExprKind::Or || expr->kind == ExprKind::Coalesce)
      return hoist_alternatives(*expr, guard);
    const ExprPtr whole = map_children(expr, [&](const ExprPtr& child) { return hoist(child, guard); });
    return is_host_call(*whole) ? define(whole, guard, whole->function->name) : whole;
  }

 private:
  ExprPtr hoist_case(const Expr& choice, ExprList guard) {
    ExprList children = choice.children;
    for (size_t i = 0; i + 1 < children.size(); i += 2) {
      children[i] = hoist_condition(children[i], guard);
      guard.push_back(children[i]);
      children[i + 1] = hoist(children[i + 1], guard);
      guard.back() = make_compare(Comparison::Distinct, children[i], make_boolean(true));
    }
    children.back() = hoist(children.back(), guard);
    return with_children(choice, std::move(children));
  }

  ExprPtr hoist_alternatives(const Expr& expr, ExprList guard) {
    const bool is_coalesce = expr.kind == ExprKind::Coalesce;
    ExprList children;
    for (const bool goes_first : {true, false}) {
      for (const ExprPtr& written : expr.children) {
        if ((is_coalesce || !can_fail(*written)) != goes_first) continue;
        const ExprPtr child = children.emplace_back(hoist_condition(written, guard));
        guard.push_back(
            is_coalesce ? make_is_null(child)
                        : make_compare(Comparison::Distinct, child, make_boolean(expr.kind == ExprKind::Or)));
      }
    }
    return with_children(expr, std::move(children));
  }

  /// Guards will repeat it.
  ExprPtr hoist_condition(const ExprPtr& written, const ExprList& guard) {
    const ExprPtr condition = hoist(written, guard);
    return is_volatile(*condition) ? define(condition, guard, "condition") : condition;
  }

  ExprPtr define(const ExprPtr& value, const ExprList& guard, const std::string& name) {
    const ExprPtr guarded =
        guard.empty() ? value : make_case({make_and(guard), value, make_constant(Value(value->type))});
    for (const auto& [column, earlier] : calls_) {
      if (same_expression(*earlier, *value) || same_expression(*earlier, *guarded)) return column.reference();
    }
    if (++added_nodes_ > kMaxNestingDepth)
      fail(ErrorKind::Binder, "A statement may call Python functions in at most {} places", kMaxNestingDepth);
    const Definition definition{ids_.column(value->type, name), guarded};
    if (is_host_call(*value) &&
        std::ranges::none_of(value->children, [](auto& x) { return is_volatile(*x); }))
      calls_.push_back(definition);
    input_ = make_project(std::move(input_), {definition});
    return definition.column.reference();
  }

  PlanPtr& input_;
  IdSource& ids_;
  size_t& added_nodes_;
  /// Those that a later mention can share.
  std::vector<Definition> calls_;
};

/// Whether each operand of a comparison reads another input of the join, and only that one.
bool compares_inputs(const Expr& term, const PlanNode& join) {
  if (term.kind != ExprKind::Compare) return false;
  const auto reads = [&](size_t operand, size_t input) {
    const ColumnSet columns = columns_of(*term.children[operand]);
    return !columns.empty() && is_subset(columns, output_ids(*join.inputs[input]));
  };
  return (reads(0, 0) && reads(1, 1)) || (reads(0, 1) && reads(1, 0));
}

bool is_plain_inner_join(const PlanNode& node) {
  const auto* join = node.as<JoinNode>();
  return join != nullptr && join->join_kind == JoinKind::Inner && !join->nearest;
}

/// Makes the term a condition of the inner join whose inputs it compares, if there is one.
bool sink_into_join(const ExprPtr& term, PlanNode& node) {
  if (node.kind != NodeKind::Filter && !is_plain_inner_join(node)) return false;
  if (node.kind == NodeKind::Join && compares_inputs(*term, node)) {
    node.as<JoinNode>()->conditions.push_back(term);
    return true;
  }
  return std::ranges::any_of(node.inputs, [&](const PlanPtr& input) { return sink_into_join(term, *input); });
}

/// Computes what only the rows of a LIMIT need after it.
void defer_past_limit(PlanPtr& limit) {
  std::vector<PlanPtr*> chain;
  for (PlanPtr* node = &limit->inputs[0]; (*node)->as<ProjectNode>() || (*node)->as<SortNode>();
       node = &(*node)->inputs[0]) {
    chain.push_back(node);
  }
  if (std::ranges::none_of(chain, [](PlanPtr* node) { return node_calls_host(**node); })) return;
  ColumnSet needed = referenced_columns(*limit);
  std::vector<std::vector<Definition>> deferred;
  for (PlanPtr* node : chain) {
    if (auto* project = (*node)->as<ProjectNode>()) {
      deferred.emplace_back();
      for (const Definition& definition : std::exchange(project->definitions, {}))
        (needed.contains(definition.column.id) ? project->definitions : deferred.back())
            .push_back(definition);
    }
    needed.merge(referenced_columns(**node));
  }
  for (PlanPtr* node : std::views::reverse(chain)) {
    if (const auto* project = (*node)->as<ProjectNode>(); project && project->definitions.empty())
      *node = std::move((*node)->inputs[0]);
  }
  for (std::vector<Definition>& definitions : std::views::reverse(deferred))
    limit = make_project(std::move(limit), std::move(definitions));
}

/// Moves calls to where they see the fewest rows, and makes keys of those that join.
void place_calls(PlanPtr& node) {
  if (node->kind == NodeKind::Limit) {
    defer_past_limit(node);
  } else if (auto* filter = node->as<FilterNode>()) {
    std::erase_if(filter->terms, [&](const ExprPtr& term) {
      return calls_host(term) && sink_into_join(term, *filter->inputs[0]);
    });
    if (filter->terms.empty()) node = std::move(filter->inputs[0]);
  } else if (is_plain_inner_join(*node)) {
    ExprList& conditions = node->as<JoinNode>()->conditions;
    ExprList above;
    for (const ExprPtr& term : std::exchange(conditions, {}))
      (calls_host(term) && !compares_inputs(*term, *node) ? above : conditions).push_back(term);
    node = make_filter(std::move(node), std::move(above));
  }
}

class CallIsolator {
 public:
  explicit CallIsolator(IdSource& ids) : ids_(ids) {}

  void isolate(PlanPtr& node) {
    if (!node_calls_host(*node)) return;
    if (auto* filter = node->as<FilterNode>()) {
      node = filter_in_stages(std::move(filter->inputs[0]), filter->terms);
    } else if (node->kind == NodeKind::Join) {
      for (PlanPtr& input : node->inputs) hoist_into_join_input(*node, input);
    } else if (node->inputs.size() == 1) {
      CallHoister hoister(node->inputs[0], ids_, added_nodes_);
      for_each_expression(*node, [&](ExprPtr& expr) { expr = hoister.hoist(expr); });
    }
    for_each_expression(*node, [](const ExprPtr& expr) {
      if (const Expr* call = find_host_call(*expr)) fail_misplaced(*host_of(*call->function));
    });
  }

 private:
  /// The engine's own terms go first, and each of the others sees the survivors of the last.
  PlanPtr filter_in_stages(PlanPtr input, const ExprList& terms) {
    ExprList cheap = terms;
    std::erase_if(cheap, calls_host);
    input = make_filter(std::move(input), std::move(cheap));
    CallHoister hoister(input, ids_, added_nodes_);
    for (const ExprPtr& term : terms) {
      if (!calls_host(term)) continue;
      const ExprPtr condition = hoister.hoist(term);
      input = make_filter(std::move(input), {condition});
    }
    return input;
  }

  void hoist_into_join_input(PlanNode& join, PlanPtr& input) {
    const ColumnSet columns = output_ids(*input);
    CallHoister hoister(input, ids_, added_nodes_);
    const std::function<ExprPtr(const ExprPtr&)> hoist_within = [&](const ExprPtr& expr) {
      return is_subset(columns_of(*expr), columns) ? hoister.hoist(expr) : map_children(expr, hoist_within);
    };
    for_each_expression(join, [&](ExprPtr& expr) { expr = hoist_within(expr); });
  }

  IdSource& ids_;
  size_t added_nodes_ = 0;
};

}  // namespace

void isolate_host_calls(Plan& plan, const OptimizerOptions& /*options*/) {
  bool has_calls = false;
  rewrite_bottom_up(plan.root, [&](const PlanPtr& node) { has_calls = has_calls || node_calls_host(*node); });
  if (!has_calls) return;
  rewrite_bottom_up(plan.root, place_calls);
  CallIsolator isolator(plan.ids);
  rewrite_bottom_up(plan.root, [&](PlanPtr& node) { isolator.isolate(node); });
}

}  // namespace thresher
