#include "binder/change_builder.h"
#include "binder/expression_binder.h"

namespace thresher {

namespace {

bool has_join(const PlanNode& plan) {
  return plan.kind == NodeKind::Join || (!plan.inputs.empty() && has_join(*plan.inputs[0]));
}

}  // namespace

ChangePlan plan_changes(const syntax::Update& update, const FoundEntry& table, const BindContext& context) {
  ChangeBuilder builder(update.target, table, context);
  StatementContext& statement = builder.statement();
  PlanPtr plan = std::move(builder.scan().plan);
  Scope scope = builder.scope();
  if (update.others) {
    BoundTable others = bind_table(*update.others, builder.environment());
    plan = make_join(JoinKind::Inner, std::move(plan), std::move(others.plan));
    scope.append(others.scope);
  }

  ExpressionBinder binder(builder.environment(), scope, {"WHERE"});
  if (update.where) {
    const ExprPtr condition = binder.bind_condition(*update.where);
    plan = make_filter(join_subqueries(std::move(plan), binder.take_subqueries(), statement),
                       conjuncts_of(condition));
  }
  const bool deletes = update.assignments.empty();
  binder.enter({"UPDATE"});
  builder.add({nullptr, deletes ? RowChange::Delete : RowChange::Update,
               builder.bind_assignments(update.assignments, binder)});
  plan = join_subqueries(std::move(plan), binder.take_subqueries(), statement);
  const bool is_ordered = !has_join(*plan);
  return builder.finish(std::move(plan), is_ordered, std::nullopt,
                        (deletes ? "Delete from " : "Update ") + table.entry->name);
}

}  // namespace thresher
