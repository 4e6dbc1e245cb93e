#include "optimizer/simplify_join.h"

#include <algorithm>

#include "optimizer/rewriting.h"
#include "plan/join_condition.h"

namespace thresher {

namespace {

bool any_rejects_nulls(const ExprList& predicates, const ColumnSet& columns) {
  return std::ranges::any_of(predicates,
                             [&](const ExprPtr& predicate) { return rejects_nulls(*predicate, columns); });
}

/// Whether no two rows of the node agree in all of `columns`.
bool is_unique_on(const PlanNode& node, const ColumnSet& columns) {
  if (const auto* aggregate = node.as<AggregateNode>()) {
    return std::ranges::all_of(aggregate->keys,
                               [&](const Definition& key) { return columns.contains(key.column.id); });
  }
  if (const auto* values = node.as<ValuesNode>()) return values->rows.size() <= 1;
  if (const auto* limit = node.as<LimitNode>();
      limit != nullptr && limit->restart_keys.empty() && limit->limit.value_or(2) <= 1)
    return true;
  return node.inputs.size() == 1 && node.kind != NodeKind::Union && node.kind != NodeKind::Series &&
         node.kind != NodeKind::Expand && is_unique_on(*node.inputs[0], columns);
}

bool has_at_most_one_match(const JoinNode& join, const ColumnSet& right) {
  ColumnSet keys;
  for (const ExprPtr& term : join.conditions) {
    if (const auto sides = as_sided_comparison(*term, right); sides && sides->is_equality())
      keys.insert(sides->first->column);
  }
  return is_unique_on(*join.inputs[1], keys);
}

std::vector<Definition> simplify_mark(JoinNode& join, const ExprList& terms) {
  for (const ExprPtr& term : terms) {
    const bool negated = term->kind == ExprKind::Not;
    if ((negated ? term->children[0] : term)->column != join.mark.id || (negated && join.test)) continue;
    if (join.test) append_terms(join.conditions, conjuncts_of(std::exchange(join.test, nullptr)));
    join.join_kind = negated ? JoinKind::Anti : JoinKind::Semi;
    return {{join.mark, make_boolean(!negated)}};
  }
  return {};
}

/// A right column that no match leaves NULL is NULL exactly in the rows without one.
std::vector<Definition> simplify_to_anti(JoinNode& join, const ExprList& terms, const ColumnSet& right,
                                         IdSource& ids) {
  const auto finds_unmatched = [&](const ExprPtr& term) {
    return term->kind == ExprKind::IsNull && right.contains(term->children[0]->column) &&
           any_rejects_nulls(join.conditions, {term->children[0]->column});
  };
  if (join.nearest || std::ranges::none_of(terms, finds_unmatched)) return {};
  std::vector<Definition> nulls;
  Substitution renamed;
  for (const PlanColumn& column : join.inputs[1]->output()) {
    nulls.push_back({column, make_constant(Value(column.type))});
    renamed[column.id] = make_column(ids.next(), column.type);
  }
  rename_columns(join, renamed);
  join.join_kind = JoinKind::Anti;
  return nulls;
}

}  // namespace

std::vector<Definition> simplify_join(JoinNode& join, const ExprList& terms, const ExprList& guards,
                                      IdSource& ids) {
  if (join.join_kind == JoinKind::Mark) return simplify_mark(join, terms);
  if (join.join_kind == JoinKind::Inner || !join.gives_right()) return {};
  const auto needs_rows_of = [&](size_t input) {
    const ColumnSet columns = output_ids(*join.inputs[input]);
    return any_rejects_nulls(terms, columns) || any_rejects_nulls(guards, columns);
  };
  if (join.join_kind == JoinKind::Full) {
    if (!needs_rows_of(0)) {
      if (!needs_rows_of(1)) return {};
      std::swap(join.inputs[0], join.inputs[1]);
    }
    join.join_kind = JoinKind::Left;
  }
  const ColumnSet right = output_ids(*join.inputs[1]);
  if (join.join_kind == JoinKind::Single && !has_at_most_one_match(join, right)) return {};
  join.join_kind = needs_rows_of(1) ? JoinKind::Inner : JoinKind::Left;
  return join.join_kind == JoinKind::Left ? simplify_to_anti(join, terms, right, ids)
                                          : std::vector<Definition>();
}

}  // namespace thresher
