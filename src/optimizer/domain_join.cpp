#include "optimizer/domain_join.h"

#include <algorithm>
#include "optimizer/rewriting.h"
#include "plan/window_node.h"

namespace thresher {

namespace {

/// A subquery's rows for every value of the domain, and the columns that say which value each row is for.
struct Expanded {
  PlanPtr plan;
  ExprList keys;
};

class DomainPusher {
 public:
  DomainPusher(SharedPlan& outer, const std::vector<PlanColumn>& correlated, IdSource& ids)
      : outer_(outer), correlated_(correlated), ids_(ids) {}

  Expanded expand(PlanPtr node) {
    if (!is_correlated(*node)) {
      Expanded domain = read_domain();
      return {make_join(JoinKind::Inner, std::move(node), std::move(domain.plan)), std::move(domain.keys)};
    }
    switch (node->kind) {
      case NodeKind::Sort: return expand(std::move(node->inputs[0]));
      case NodeKind::Limit: return expand_in_order(std::move(node));
      case NodeKind::Aggregate: return expand_aggregate(std::move(node));
      case NodeKind::Join: return expand_join(std::move(node));
      case NodeKind::Window: return expand_window(std::move(node));
      case NodeKind::Recursion: return expand_recursion(std::move(node));
      case NodeKind::Union: return expand_branches<UnionNode>(std::move(node));
      case NodeKind::Values: return expand_branches<UnionNode>(values_as_union(*node->as<ValuesNode>()));
      default: {
        const size_t last = node->inputs.size() - 1;
        Expanded input = expand(std::move(node->inputs[last]));
        return put_above(std::move(node), last, std::move(input));
      }
    }
  }

 private:
  bool is_correlated(const PlanNode& node) const {
    return intersects(column_ids(free_columns(node)), column_ids(correlated_));
  }

  Substitution in_terms_of(const ExprList& keys) const {
    Substitution replacements;
    for (size_t i = 0; i < keys.size(); ++i) replacements[correlated_[i].id] = keys[i];
    return replacements;
  }

  Expanded read_domain() {
    Substitution renamed;
    auto distinct = make_aggregate(outer_.read_copy(renamed), {});
    ExprList keys;
    for (const PlanColumn& column : correlated_)
      keys.push_back(add_group_key(*distinct, renamed.at(column.id), ids_));
    return {std::move(distinct), std::move(keys)};
  }

  Expanded put_above(PlanPtr node, size_t input, Expanded expanded) {
    node->inputs[input] = std::move(expanded.plan);
    substitute_in_node(*node, in_terms_of(expanded.keys));
    return {std::move(node), std::move(expanded.keys)};
  }

  /// As `expand`, with the rows of each domain value together and in the node's order.
  Expanded expand_in_order(PlanPtr node) {
    const NodeKind kind = node->kind;
    if (kind == NodeKind::Filter || kind == NodeKind::Project || kind == NodeKind::Limit) {
      Expanded input = expand_in_order(std::move(node->inputs[0]));
      if (auto* limit = node->as<LimitNode>()) append_terms(limit->restart_keys, input.keys);
      return put_above(std::move(node), 0, std::move(input));
    }
    if (kind != NodeKind::Sort) {
      auto sort = std::make_unique<SortNode>();
      sort->inputs.push_back(std::move(node));
      node = std::move(sort);
    }
    Expanded input = expand(std::move(node->inputs[0]));
    std::vector<SortNode::Key>& order = node->as<SortNode>()->keys;
    for (const ExprPtr& key : input.keys) order.insert(order.begin(), {key});
    return put_above(std::move(node), 0, std::move(input));
  }

  Expanded expand_aggregate(PlanPtr node) {
    AggregateNode& aggregate = *node->as<AggregateNode>();
    const bool always_gives_a_row = aggregate.keys.empty();
    Expanded input = expand(std::move(node->inputs[0]));
    Expanded grouped = put_above(std::move(node), 0, std::move(input));
    for (ExprPtr& key : grouped.keys) key = add_group_key(aggregate, key, ids_);
    if (!always_gives_a_row) return grouped;
    Expanded domain = read_domain();
    PlanPtr all = make_join(JoinKind::Left, std::move(domain.plan), std::move(grouped.plan),
                            same_keys(domain.keys, grouped.keys));
    return {make_project(std::move(all), guard_counts(aggregate, ids_)), std::move(domain.keys)};
  }

  Expanded expand_join(PlanPtr node) {
    JoinNode& join = *node->as<JoinNode>();
    if (join.join_kind == JoinKind::Full) return expand_full_join(std::move(node));
    if (join.join_kind == JoinKind::Inner && !join.nearest && !is_correlated(*join.inputs[0]) &&
        is_correlated(*join.inputs[1]) &&
        !intersects(column_ids(free_columns(*join.inputs[1])), output_ids(*join.inputs[0]))) {
      Expanded right = expand(std::move(join.inputs[1]));
      return put_above(std::move(node), 1, std::move(right));
    }
    // The right input now depends on the left one alone, and is decorrelated in its turn.
    Expanded left = expand(std::move(join.inputs[0]));
    substitute_in_subtree(*join.inputs[1], in_terms_of(left.keys));
    return put_above(std::move(node), 0, std::move(left));
  }

  Expanded expand_full_join(PlanPtr node) {
    Expanded left = expand(std::move(node->inputs[0]));
    Expanded right = expand(std::move(node->inputs[1]));
    node->inputs[1] = std::move(right.plan);
    append_terms(node->as<JoinNode>()->conditions, same_keys(left.keys, right.keys));
    Expanded joined = put_above(std::move(node), 0, std::move(left));
    std::vector<Definition> merged;
    for (size_t i = 0; i < joined.keys.size(); ++i) {
      merged.push_back(
          {ids_.column(joined.keys[i]->type, "key"), make_coalesce({joined.keys[i], right.keys[i]})});
      joined.keys[i] = merged.back().column.reference();
    }
    return {make_project(std::move(joined.plan), std::move(merged)), std::move(joined.keys)};
  }

  Expanded expand_window(PlanPtr node) {
    WindowNode& window = *node->as<WindowNode>();
    // Rows are numbered in their input's order, which a sort no longer gives once it is expanded.
    const PlanNode* input = window.inputs[0].get();
    while (input->kind == NodeKind::Project || input->kind == NodeKind::Filter ||
           input->kind == NodeKind::Limit)
      input = input->inputs[0].get();
    if (input->kind == NodeKind::Sort && window.order_by.empty() &&
        std::ranges::all_of(window.calls,
                            [](const auto& call) { return call.function == WindowFunction::RowNumber; })) {
      window.order_by = input->as<SortNode>()->keys;
    }
    Expanded rows = expand(std::move(window.inputs[0]));
    append_terms(window.partition_by, rows.keys);
    return put_above(std::move(node), 0, std::move(rows));
  }

  /// Each round carries the domain's values, and a step reads only the rows with its own.
  Expanded expand_recursion(PlanPtr node) {
    RecursionNode& recursion = *node->as<RecursionNode>();
    const size_t first_key = recursion.originals.size();
    for (size_t i = 0; i < correlated_.size(); ++i) {
      if (!recursion.key.empty()) recursion.key.push_back(first_key + i);
      recursion.originals.push_back(ids_.next());
    }
    rewrite_bottom_up(recursion.inputs[1], [&](PlanPtr& part) {
      auto* reuse = part->as<ReuseNode>();
      if (reuse == nullptr || reuse->subplan != recursion.subplan) return;
      ExprList keys;
      for (const PlanColumn& column : correlated_)
        keys.push_back(
            reuse->columns
                .emplace_back(ids_.column(column.type, "key"), recursion.originals[first_key + keys.size()])
                .column.reference());
      part = make_filter(std::move(part), same_keys(keys, references_to(correlated_)));
    });
    return expand_branches<RecursionNode>(std::move(node));
  }

  template <typename Node>
  Expanded expand_branches(PlanPtr node) {
    Node& all = *node->as<Node>();
    for (size_t input = 0; input < all.inputs.size(); ++input) {
      Expanded branch = expand(std::move(all.inputs[input]));
      all.inputs[input] = std::move(branch.plan);
      for (ExprPtr& expr : all.branches[input]) expr = substitute(expr, in_terms_of(branch.keys));
      append_terms(all.branches[input], branch.keys);
    }
    ExprList keys;
    for (const PlanColumn& column : correlated_)
      keys.push_back(all.columns.emplace_back(ids_.column(column.type, "key")).reference());
    return {std::move(node), std::move(keys)};
  }

  static PlanPtr values_as_union(const ValuesNode& values) {
    auto all = std::make_unique<UnionNode>();
    all->columns = values.columns;
    all->branches = values.rows;
    for (size_t row = 0; row < values.rows.size(); ++row) {
      auto one_row = std::make_unique<ValuesNode>();
      one_row->rows.emplace_back();
      all->inputs.push_back(std::move(one_row));
    }
    return all;
  }

  SharedPlan& outer_;
  const std::vector<PlanColumn>& correlated_;
  IdSource& ids_;
};

}  // namespace

PlanPtr join_through_domain(PlanPtr join, const std::vector<PlanColumn>& correlated, IdSource& ids) {
  SharedPlan outer(std::move(join->inputs[0]), ids);
  Expanded right = DomainPusher(outer, correlated, ids).expand(std::move(join->inputs[1]));
  join->inputs[0] = outer.read_in_place();
  join->inputs[1] = std::move(right.plan);
  append_terms(join->as<JoinNode>()->conditions, same_keys(references_to(correlated), right.keys));
  return outer.finish(std::move(join));
}

}  // namespace thresher
