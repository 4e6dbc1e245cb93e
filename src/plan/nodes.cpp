#include "plan/nodes.h"

#include <fmt/core.h>

#include <array>

#include <algorithm>
#include "functions/aggregate_function.h"
#include "functions/cast.h"
#include "plan/field_visitor.h"
#include "plan/host_function.h"
#include "plan/window_node.h"
#include "scan/table.h"

namespace thresher {

namespace {

template <typename Item>
std::vector<PlanColumn> with_columns_of(const std::vector<Item>& items,
                                        std::vector<PlanColumn> columns = {}) {
  for (const Item& item : items) columns.push_back(item.column);
  return columns;
}

void visit_definitions(FieldVisitor& visitor, std::vector<Definition>& definitions) {
  visitor.list(definitions, [&](Definition& definition) {
    visitor.column(definition.column);
    visitor.text(" := ");
    visitor.expression(definition.expr);
  });
}

void visit_columns(FieldVisitor& visitor, std::vector<PlanColumn>& columns) {
  visitor.line("columns");
  visitor.list(columns, [&](PlanColumn& column) { visitor.column(column); });
}

void visit_rows(FieldVisitor& visitor, std::vector<ExprList>& rows) {
  visitor.list(rows, [&](ExprList& row) { visitor.expressions(row); }, "; ");
}

void visit_edges(FieldVisitor& visitor, std::vector<FilterEdge>& edges, std::string_view preposition) {
  visitor.list(edges, [&](FilterEdge& edge) {
    visitor.scalar(edge.id);
    visitor.text(fmt::format("F{} {} ", edge.id, preposition));
    visitor.expression(edge.key);
  });
}

}  // namespace

std::vector<PlanColumn> ScanNode::output() const { return with_columns_of(columns); }
std::string ScanNode::title() const { return "Scan " + (splits ? splits->name() : table->name()); }

void ScanNode::visit_fields(FieldVisitor& visitor) {
  visitor.table(table, splits);
  visitor.line("columns");
  visitor.list(columns, [&](Column& column) {
    visitor.column(column.column);
    visitor.scalar(column.field);
  });
  visitor.line("filters");
  visitor.expressions(filters);
  visitor.line("applies");
  visit_edges(visitor, applied_filters, "to");
  visitor.scalar(leading_filter);
  visitor.scalar(keeps_morsels_whole);
}

const ScanNode::Column* ScanNode::find(ColumnId id) const {
  const auto found = std::ranges::find(columns, id, [](const Column& each) { return each.column.id; });
  return found != columns.end() ? &*found : nullptr;
}

bool defines_host_call(const PlanNode& node) {
  const auto* project = node.as<ProjectNode>();
  return project != nullptr && std::ranges::any_of(project->definitions, [](const Definition& definition) {
           return find_host_call(*definition.expr) != nullptr;
         });
}

std::string ValuesNode::title() const { return rows.empty() ? "No rows" : "Values"; }

void ValuesNode::visit_fields(FieldVisitor& visitor) {
  visit_columns(visitor, columns);
  visitor.line("rows");
  visit_rows(visitor, rows);
}

void FilterNode::visit_fields(FieldVisitor& visitor) {
  visitor.line("terms");
  visitor.expressions(terms);
}

std::vector<PlanColumn> ProjectNode::output() const {
  return with_columns_of(definitions, inputs[0]->output());
}

void ProjectNode::visit_fields(FieldVisitor& visitor) {
  visitor.line("adds");
  visit_definitions(visitor, definitions);
}

std::vector<PlanColumn> SeriesNode::output() const {
  std::vector<PlanColumn> columns = inputs[0]->output();
  columns.push_back(column);
  return columns;
}

void SeriesNode::visit_fields(FieldVisitor& visitor) {
  visitor.scalar(inclusive);
  visitor.line("adds");
  visitor.column(column);
  visitor.text(inclusive ? " := generate_series(" : " := range(");
  visitor.expressions(bounds);
  visitor.text(")");
}

std::vector<PlanColumn> ExpandNode::output() const {
  std::vector<PlanColumn> all = inputs[0]->output();
  all.insert(all.end(), columns.begin(), columns.end());
  return all;
}

void ExpandNode::visit_fields(FieldVisitor& visitor) {
  visit_columns(visitor, columns);
  visitor.line("as");
  visit_rows(visitor, rows);
}

std::vector<PlanColumn> JoinNode::output() const {
  std::vector<PlanColumn> columns = inputs[0]->output();
  if (gives_right()) {
    for (PlanColumn& column : inputs[1]->output()) columns.push_back(std::move(column));
  }
  if (join_kind == JoinKind::Mark) columns.push_back(mark);
  return columns;
}

std::string JoinNode::title() const {
  static constexpr std::array kNames{"Inner", "Left", "Full", "Single", "Semi", "Anti", "Mark"};
  if (join_kind == JoinKind::Inner && conditions.empty() && !nearest) return "Cross join";
  return fmt::format("{}{} join", kNames[static_cast<size_t>(join_kind)], nearest ? " ASOF" : "");
}

void JoinNode::visit_fields(FieldVisitor& visitor) {
  visitor.scalar(join_kind);
  visitor.line("on");
  visitor.expressions(conditions);
  visitor.line("nearest");
  visitor.expression(nearest);
  visitor.line("mark");
  if (join_kind == JoinKind::Mark) visitor.column(mark);
  visitor.line("test");
  visitor.expression(test);
  visitor.line("build side");
  visitor.scalar(build_side);
  visitor.text(build_side == Side::Left ? "left" : "right");
  uint8_t steady = steady_side ? static_cast<uint8_t>(*steady_side) + 1 : 0;
  visitor.scalar(steady);
  if (steady > 0 && !steady_side) steady_side = static_cast<Side>(steady - 1);
  if (keeps_build()) visitor.text(", kept between rounds");
  visitor.line("algorithm");
  matches.visit_fields(visitor);
  unknowns.visit_fields(visitor);
  visitor.line("publishes");
  visit_edges(visitor, published_filters, "from");
  for (bool* choice : {&builds_early, &keeps_index, &is_filter_complete}) visitor.scalar(*choice);
}

std::vector<PlanColumn> AggregateNode::output() const {
  return with_columns_of(calls, with_columns_of(keys));
}

void AggregateNode::visit_fields(FieldVisitor& visitor) {
  static constexpr std::array kPhases{"one, since its states keep their rows", "", "partial", "final"};
  visitor.scalar(strategy);
  visitor.line("phase");
  visitor.text(kPhases[static_cast<size_t>(strategy)]);
  visitor.list(
      morsel_ranges,
      [&](IntegerRange& range) {
        visitor.scalar(range.min);
        visitor.scalar(range.max);
      },
      "");
  if (!morsel_ranges.empty()) visitor.text("one for each morsel, which the first key clusters");
  visitor.line("keys");
  visit_definitions(visitor, keys);
  visitor.line("aggregates");
  visitor.list(calls, [&](Call& call) {
    visitor.column(call.column);
    visitor.aggregate(call.function);
    visitor.scalar(call.distinct);
    visitor.text(fmt::format(" := {}({}", call.function->name, call.distinct ? "DISTINCT " : ""));
    visitor.expressions(call.arguments);
    visitor.text(")");
  });
}

void visit_sort_keys(FieldVisitor& visitor, std::vector<SortNode::Key>& keys) {
  visitor.list(keys, [&](SortNode::Key& key) {
    visitor.expression(key.expr);
    visitor.scalar(key.descending);
    visitor.scalar(key.nulls_first);
    if (key.descending) visitor.text(" DESC");
    if (key.nulls_first) visitor.text(" NULLS FIRST");
  });
}

void SortNode::visit_fields(FieldVisitor& visitor) {
  visitor.line("keys");
  visit_sort_keys(visitor, keys);
  visitor.line("limit");
  visitor.scalar(limit);
  if (limit) visitor.text(std::to_string(*limit));
  visitor.line("publishes");
  visit_edges(visitor, published_filters, "from");
}

void LimitNode::visit_fields(FieldVisitor& visitor) {
  visitor.line("offset");
  visitor.scalar(offset);
  if (offset > 0) visitor.text(std::to_string(offset));
  visitor.line("limit");
  visitor.scalar(limit);
  if (limit) visitor.text(std::to_string(*limit));
  visitor.line("for each");
  visitor.expressions(restart_keys);
}

void UnionNode::visit_fields(FieldVisitor& visitor) {
  visit_columns(visitor, columns);
  visitor.line("from");
  visit_rows(visitor, branches);
}

std::string WithNode::title() const {
  return fmt::format("With subplan {}{}", subplan, is_streamed ? ", streamed" : "");
}
void WithNode::visit_fields(FieldVisitor& visitor) {
  visitor.scalar(subplan);
  visitor.scalar(is_streamed);
}

std::string RecursionNode::title() const {
  return fmt::format("Recursive subplan {}{}", subplan, distinct ? ", distinct" : "");
}

void RecursionNode::visit_fields(FieldVisitor& visitor) {
  visitor.scalar(subplan);
  visitor.scalar(distinct);
  visitor.list(originals, [&](ColumnId& original) { visitor.scalar(original); }, "");
  visitor.list(key, [&](size_t& place) { visitor.scalar(place); }, "");
  size_t flag = recurring_flag.value_or(SIZE_MAX);
  visitor.scalar(flag);
  if (flag != SIZE_MAX && !recurring_flag) recurring_flag = flag;
  visit_columns(visitor, columns);
  visitor.line("from");
  visit_rows(visitor, branches);
}

std::vector<PlanColumn> ReuseNode::output() const { return with_columns_of(columns); }
std::string ReuseNode::title() const { return fmt::format("Reuse subplan {}", subplan); }

void ReuseNode::visit_fields(FieldVisitor& visitor) {
  visitor.scalar(subplan);
  visitor.line("columns");
  visitor.list(columns, [&](Column& column) {
    visitor.column(column.column);
    visitor.scalar(column.original);
  });
  visitor.hide();
  visit_edges(visitor, applied_filters, "to");
}

PlanPtr make_filter(PlanPtr input, ExprList terms) {
  if (terms.empty()) return input;
  auto filter = std::make_unique<FilterNode>();
  filter->inputs.push_back(std::move(input));
  filter->terms = std::move(terms);
  return filter;
}

PlanPtr make_project(PlanPtr input, std::vector<Definition> definitions) {
  if (definitions.empty()) return input;
  auto project = std::make_unique<ProjectNode>();
  project->inputs.push_back(std::move(input));
  project->definitions = std::move(definitions);
  return project;
}

PlanPtr make_series(PlanPtr input, PlanColumn column, ExprList bounds, bool inclusive) {
  auto series = std::make_unique<SeriesNode>();
  series->inputs.push_back(std::move(input));
  series->column = std::move(column);
  series->bounds = std::move(bounds);
  series->inclusive = inclusive;
  return series;
}

std::unique_ptr<JoinNode> make_join(JoinKind kind, PlanPtr left, PlanPtr right, ExprList conditions) {
  auto join = std::make_unique<JoinNode>();
  join->join_kind = kind;
  join->inputs.push_back(std::move(left));
  join->inputs.push_back(std::move(right));
  join->conditions = std::move(conditions);
  return join;
}

std::unique_ptr<AggregateNode> make_aggregate(PlanPtr input, std::vector<Definition> keys,
                                              std::vector<AggregateNode::Call> calls) {
  auto aggregate = std::make_unique<AggregateNode>();
  aggregate->inputs.push_back(std::move(input));
  aggregate->keys = std::move(keys);
  aggregate->calls = std::move(calls);
  return aggregate;
}

PlanPtr make_sort(PlanPtr input, std::vector<SortNode::Key> keys) {
  if (keys.empty()) return input;
  auto sort = std::make_unique<SortNode>();
  sort->inputs.push_back(std::move(input));
  sort->keys = std::move(keys);
  return sort;
}

PlanPtr make_limit(PlanPtr input, std::optional<uint64_t> limit, uint64_t offset) {
  if (!limit && offset == 0) return input;
  auto node = std::make_unique<LimitNode>();
  node->inputs.push_back(std::move(input));
  node->limit = limit;
  node->offset = offset;
  return node;
}

std::vector<Definition> guard_counts(AggregateNode& aggregate, IdSource& ids) {
  std::vector<Definition> guards;
  for (AggregateNode::Call& call : aggregate.calls) {
    if (!call.function->is_count) continue;
    const PlanColumn visible = std::exchange(call.column, ids.column(call.column.type, call.column.name));
    guards.push_back(
        {visible,
         make_coalesce({call.column.reference(),
                        make_constant(cast_value(Value::integer(TypeId::Integer, 0), visible.type))})});
  }
  return guards;
}

PlanPtr make_with(uint32_t subplan, PlanPtr shared, PlanPtr body) {
  auto with = std::make_unique<WithNode>();
  with->subplan = subplan;
  with->inputs.push_back(std::move(shared));
  with->inputs.push_back(std::move(body));
  return with;
}

std::unique_ptr<ReuseNode> make_reuse(uint32_t subplan, const std::vector<PlanColumn>& originals,
                                      IdSource& ids) {
  auto reuse = std::make_unique<ReuseNode>();
  reuse->subplan = subplan;
  for (const PlanColumn& original : originals)
    reuse->columns.push_back({ids.column(original.type, original.name), original.id});
  return reuse;
}

void WriteNode::visit_fields(FieldVisitor& visitor) {
  visitor.string(action);
  visitor.line("values");
  visitor.expressions(values);
}

Plan make_write(Plan rows, std::string action) {
  auto write = std::make_unique<WriteNode>();
  write->action = std::move(action);
  for (const PlanColumn& column : rows.result) write->values.push_back(column.reference());
  write->inputs.push_back(std::move(rows.root));
  return {std::move(write), {}, rows.ids};
}

std::unique_ptr<WriteNode> take_write(Plan& plan) {
  std::unique_ptr<WriteNode> write(plan.root.release()->as<WriteNode>());
  plan.root = std::move(write->inputs[0]);
  write->inputs.clear();
  for (const ExprPtr& value : write->values) plan.result.push_back({value->column, value->type});
  return write;
}

PlanPtr make_blank_node(NodeKind kind) {
  switch (kind) {
    case NodeKind::Scan: return std::make_unique<ScanNode>();
    case NodeKind::Values: return std::make_unique<ValuesNode>();
    case NodeKind::Filter: return std::make_unique<FilterNode>();
    case NodeKind::Series: return std::make_unique<SeriesNode>();
    case NodeKind::Project: return std::make_unique<ProjectNode>();
    case NodeKind::Join: return std::make_unique<JoinNode>();
    case NodeKind::Aggregate: return std::make_unique<AggregateNode>();
    case NodeKind::Sort: return std::make_unique<SortNode>();
    case NodeKind::Limit: return std::make_unique<LimitNode>();
    case NodeKind::Union: return std::make_unique<UnionNode>();
    case NodeKind::With: return std::make_unique<WithNode>();
    case NodeKind::Reuse: return std::make_unique<ReuseNode>();
    case NodeKind::Expand: return std::make_unique<ExpandNode>();
    case NodeKind::Window: return std::make_unique<WindowNode>();
    case NodeKind::Recursion: return std::make_unique<RecursionNode>();
    case NodeKind::Write: return std::make_unique<WriteNode>();
  }
  __builtin_unreachable();
}

}  // namespace thresher
