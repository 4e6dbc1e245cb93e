#include "cluster/stage_planner.h"

#include <algorithm>

#include "cluster/exchange.h"
#include "functions/aggregate/halves.h"
#include "optimizer/rewriting.h"

namespace thresher {

namespace {

// The work for a row, beside that of an ordinary one.
constexpr double kWorkOfHostCall = 64;
constexpr double kWorkOfSeries = 10;

template <typename Node>
std::unique_ptr<Node> downcast(PlanPtr node) {
  return std::unique_ptr<Node>(static_cast<Node*>(node.release()));
}

void note_table_rows(const PlanNode& node, std::map<ColumnId, double>& table_rows) {
  for (const PlanPtr& input : node.inputs) note_table_rows(*input, table_rows);
  const auto note_copies = [&](const std::vector<Definition>& definitions) {
    for (const auto& [column, expr] : definitions) {
      if (const auto known = table_rows.find(expr->column); known != table_rows.end())
        table_rows[column.id] = known->second;
    }
  };
  if (const auto* project = node.as<ProjectNode>()) note_copies(project->definitions);
  if (const auto* aggregate = node.as<AggregateNode>()) note_copies(aggregate->keys);
  if (const auto* scan = node.as<ScanNode>()) {
    const double rows = scan->source->row_count();
    for (const ScanNode::Column& column : scan->columns) table_rows[column.column.id] = rows;
  }
}

/// Puts the partial half of the aggregate on top of its input, and leaves the final half.
void split_aggregate(AggregateNode& aggregate, Fragment& input, IdSource& ids) {
  auto partial = make_aggregate(nullptr, {});
  for (Definition& key : aggregate.keys) {
    partial->keys.push_back({ids.column(key.column.type, key.column.name), key.expr});
    key.expr = partial->keys.back().column.reference();
  }
  for (AggregateNode::Call& call : aggregate.calls) {
    const auto half = [whole = call.function](std::string_view prefix) {
      return bind_aggregate_function(std::string(prefix) + whole->name, whole->argument_types);
    };
    const auto states = half(kPartialHalf);
    partial->calls.push_back({ids.column(states->result_type, call.column.name), states, call.arguments});
    call = {call.column, half(kFinalHalf), {partial->calls.back().column.reference()}};
  }
  partial->estimated_rows = aggregate.estimated_rows;
  if (!aggregate.keys.empty()) return input.attach(std::move(partial));
  // A task that has seen no rows gives no state, as no group is without rows.
  const PlanColumn seen = ids.column(TypeId::BigInt, "rows");
  partial->calls.push_back({seen, bind_aggregate_function("count", {})});
  input.attach(std::move(partial));
  input.plan =
      make_filter(std::move(input.plan), {make_compare(Comparison::Greater, seen.reference(),
                                                       make_constant(Value::integer(TypeId::BigInt, 0)))});
  input.plan->estimated_rows = aggregate.estimated_rows;
}

/// The same sets under the names that the aggregate gives its keys.
std::vector<ColumnSet> as_keys(const std::vector<ColumnSet>& sets, const AggregateNode& aggregate) {
  std::vector<ColumnSet> renamed;
  for (const ColumnSet& columns : sets) {
    ColumnSet keys;
    for (const ColumnId column : columns) {
      const auto key =
          std::ranges::find(aggregate.keys, column, [](const Definition& each) { return each.expr->column; });
      if (key != aggregate.keys.end()) keys.insert(key->column.id);
    }
    if (keys.size() == columns.size()) renamed.push_back(std::move(keys));
  }
  return renamed;
}

ExprList key_expressions(const AggregateNode& aggregate) {
  ExprList keys;
  for (const Definition& key : aggregate.keys) keys.push_back(key.expr);
  return keys;
}

}  // namespace

void StagePlanner::Wants::hand_down(const Wants& above, ColumnId column, const ExprPtr& source) {
  for (const KeyTest& test : above.key_tests) {
    if (test.column == column && source->kind == ExprKind::Column)
      key_tests.push_back({source->column, test.keys});
  }
}

Fragment StagePlanner::run(Plan& plan) {
  coordinator_.ids = plan.ids;
  note_table_rows(*plan.root, table_rows_);
  for_each_node(*plan.root, [&](const PlanNode& node) {
    if (const auto* scan = node.as<ScanNode>()) coordinator_.expect_work(scan->source->row_count());
  });
  return this->plan(std::move(plan.root), {column_ids(plan.result)});
}

Fragment StagePlanner::plan(PlanPtr node, const Wants& wants) {
  if (fits_one_task(*node)) return plan_in_one_task(std::move(node));
  switch (node->kind) {
    case NodeKind::Scan:
    case NodeKind::Reuse: return plan_scan(std::move(node), wants.key_tests);
    case NodeKind::Values: return plan_in_one_task(std::move(node));
    case NodeKind::Filter:
    case NodeKind::Project:
    case NodeKind::Series:
    case NodeKind::Expand: return plan_row_by_row(std::move(node), wants);
    case NodeKind::Join: return plan_join(std::move(node), wants);
    case NodeKind::Aggregate: return plan_aggregate(std::move(node), wants);
    case NodeKind::Sort: return plan_sort(std::move(node), wants);
    case NodeKind::Limit: return plan_limit(std::move(node), wants);
    case NodeKind::Window: return plan_window(std::move(node), wants);
    case NodeKind::Union: return plan_union(std::move(node), wants);
    case NodeKind::With: return plan_with(std::move(node), wants);
    case NodeKind::Recursion: break;
  }
  Fragment fragment = plan_in_one_task(std::move(node));
  fragment.notes.emplace_back("not distributed: a recursion runs in one task");
  return fragment;
}

Fragment StagePlanner::plan_input(PlanNode& node, size_t input, Wants& wants) {
  wants.columns.merge(referenced_columns(node));
  return plan(std::move(node.inputs[input]), wants);
}

bool StagePlanner::fits_one_task(const PlanNode& node) const {
  double rows = 0;
  double most_estimated = 0;
  double work_per_row = 1;
  for_each_node(node, [&](const PlanNode& each) {
    if (const auto* scan = each.as<ScanNode>()) rows += scan->source->row_count();
    if (const auto* reuse = each.as<ReuseNode>(); reuse != nullptr && subplans_.contains(reuse->subplan))
      rows += static_cast<double>(subplans_.at(reuse->subplan)->rows());
    if (each.kind == NodeKind::Project && calls_host(each)) work_per_row = kWorkOfHostCall;
    most_estimated = std::max(most_estimated, each.estimated_rows);
  });
  return is_small(std::max(rows, most_estimated) * work_per_row);
}

bool StagePlanner::settle_in_one_task(Fragment& fragment) const {
  if (is_small(fragment.rows())) fragment.make_whole();
  return fragment.is_whole();
}

Fragment StagePlanner::unite(Fragment fragment, const ColumnSet& wanted, std::optional<uint64_t> limit) {
  if (fragment.units.size() > 1 && !settle_in_one_task(fragment))
    fragment = Fragment::of_pieces(gather(coordinator_, std::move(fragment), wanted, limit));
  fragment.make_whole();
  return fragment;
}

Fragment StagePlanner::colocate(Fragment fragment, const ColumnSet& wanted, ExprList& keys) {
  if (keys.empty()) return unite(std::move(fragment), wanted);
  fragment.compute(keys, coordinator_.ids);
  const size_t count = bucket_count(coordinator_, fragment, wanted);
  const DatasetPtr rows = shuffle(coordinator_, std::move(fragment), wanted, keys, count);
  return Fragment::of_buckets(
      refine(coordinator_, rows,
             measured_bucket_count(coordinator_, rows->routing.count, rows->rows(), rows->bytes())));
}

Fragment StagePlanner::plan_scan(PlanPtr node, const std::vector<KeyTest>& key_tests) {
  std::unique_ptr<ScanNode> scan;
  std::shared_ptr<Feed> feed;
  if (const auto* reuse = node->as<ReuseNode>()) {
    feed = std::make_shared<Feed>(subplans_.at(reuse->subplan));
    const std::vector<PlanColumn>& stored = feed->dataset->columns;
    scan = std::make_unique<ScanNode>();
    scan->estimated_rows = feed->row_count();
    for (const auto& [column, original] : reuse->columns)
      scan->columns.push_back(
          {column,
           static_cast<size_t>(std::ranges::find(stored, original, &PlanColumn::id) - stored.begin())});
  } else {
    scan = downcast<ScanNode>(std::move(node));
    feed = scan->source->has_recipe() ? std::make_shared<Feed>(*scan)
                                      : std::make_shared<Feed>(tables_.share(coordinator_, scan->source));
  }
  const ColumnSet columns = output_ids(*scan);
  const bool is_forced = coordinator_.execution().runtime_filters == Force::Always;
  for (const KeyTest& test : key_tests) {
    if (columns.contains(test.column) &&
        (is_forced || 2 * static_cast<double>(test.keys->rows->rows()) <= feed->row_count()))
      feed->key_tests.push_back(test);
  }
  scan->source = feed;
  return Fragment::of_scan(std::move(scan));
}

Fragment StagePlanner::plan_in_one_task(PlanPtr node) {
  Unit all;
  rewrite_bottom_up(node, [&](PlanPtr& each) {
    const auto* reuse = each->as<ReuseNode>();
    if (each->kind != NodeKind::Scan && (reuse == nullptr || !subplans_.contains(reuse->subplan))) return;
    Fragment scan = plan_scan(std::move(each), {});
    all.rows += scan.rows();
    each = std::move(scan.plan);
  });
  all.rows = std::max(all.rows, node->estimated_rows);
  return {std::move(node), {all}};
}

Fragment StagePlanner::plan_row_by_row(PlanPtr node, const Wants& wants) {
  Wants below = wants;
  if (const auto* project = node->as<ProjectNode>()) {
    for (const auto& [column, expr] : project->definitions) below.hand_down(wants, column.id, expr);
  }
  Fragment fragment = plan_input(*node, 0, below);
  if (const auto* expand = node->as<ExpandNode>())
    fragment.scale_work(static_cast<double>(expand->rows.size()));
  if (node->kind == NodeKind::Series) fragment.scale_work(kWorkOfSeries);
  if (calls_host(*node)) fragment.scale_work(kWorkOfHostCall);
  fragment.attach(std::move(node));
  return fragment;
}

Fragment StagePlanner::plan_union(PlanPtr node, const Wants& wants) {
  const UnionNode& all = *node->as<UnionNode>();
  Fragment united;
  for (size_t input = 0; input < all.inputs.size(); ++input) {
    Wants below;
    for (size_t i = 0; i < all.columns.size(); ++i)
      below.hand_down(wants, all.columns[i].id, all.branches[input][i]);
    Fragment branch = plan_input(*node, input, below);
    // Every task runs every branch, so each must give nothing unless it is given units.
    if (branch.is_whole())
      branch = Fragment::of_pieces(gather(coordinator_, std::move(branch), below.columns));
    node->inputs[input] = std::move(branch.plan);
    std::ranges::move(branch.units, std::back_inserter(united.units));
    std::ranges::move(branch.notes, std::back_inserter(united.notes));
    united.divided.merge(branch.divided);
  }
  united.plan = std::move(node);
  return united;
}

Fragment StagePlanner::plan_with(PlanPtr node, const Wants& wants) {
  const uint32_t subplan = node->as<WithNode>()->subplan;
  Wants shared;
  for_each_node(*node->inputs[1], [&](const PlanNode& each) {
    if (const auto* reuse = each.as<ReuseNode>(); reuse != nullptr && reuse->subplan == subplan) {
      for (const ReuseNode::Column& column : reuse->columns) shared.columns.insert(column.original);
    }
  });
  subplans_[subplan] = gather(coordinator_, plan(std::move(node->inputs[0]), shared), shared.columns);
  Fragment fragment = plan(std::move(node->inputs[1]), wants);
  subplans_.erase(subplan);
  return fragment;
}

Fragment StagePlanner::plan_aggregate(PlanPtr node, const Wants& wants) {
  AggregateNode& aggregate = *node->as<AggregateNode>();
  Wants below;
  for (const auto& [column, expr] : aggregate.keys) below.hand_down(wants, column.id, expr);
  Fragment fragment = plan_input(aggregate, 0, below);
  if (!settle_in_one_task(fragment) && !fragment.is_colocated(key_expressions(aggregate))) {
    const bool is_holistic =
        std::ranges::any_of(aggregate.calls, [](const auto& call) { return call.function->is_holistic; });
    if (!is_holistic) split_aggregate(aggregate, fragment, coordinator_.ids);
    ExprList keys = key_expressions(aggregate);
    fragment = colocate(std::move(fragment), referenced_columns(aggregate), keys);
    for (size_t i = 0; i < keys.size(); ++i) aggregate.keys[i].expr = keys[i];
    if (is_holistic && keys.empty())
      fragment.notes.emplace_back("not distributed: an aggregate that keeps all its rows, without GROUP BY");
  }
  if (aggregate.keys.empty()) fragment.make_whole();
  fragment.colocated = as_keys(fragment.colocated, aggregate);
  fragment.attach(std::move(node));
  return fragment;
}

}  // namespace thresher
