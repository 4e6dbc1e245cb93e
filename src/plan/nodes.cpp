#include "plan/nodes.h"

#include <fmt/core.h>

#include <array>

#include "functions/aggregate_function.h"
#include "functions/cast.h"
#include "io/table_source.h"
#include "plan/field_visitor.h"
#include "plan/window_node.h"

namespace thresher {

namespace {

template <typename Item>
std::vector<PlanColumn> with_columns_of(const std::vector<Item>& items,
                                        std::vector<PlanColumn> columns = {}) {
  for (const Item& item : items) columns.push_back(item.column);
  return columns;
}

void describe_definitions(FieldVisitor& visitor, std::vector<Definition>& definitions) {
  visitor.list(definitions, [&](Definition& definition) {
    visitor.column(definition.column);
    visitor.text(" := ");
    visitor.expression(definition.expr);
  });
}

void describe_columns(FieldVisitor& visitor, std::vector<PlanColumn>& columns) {
  visitor.line("columns");
  visitor.list(columns, [&](PlanColumn& column) { visitor.column(column); });
}

void describe_rows(FieldVisitor& visitor, std::vector<ExprList>& rows) {
  visitor.list(rows, [&](ExprList& row) { visitor.expressions(row); }, "; ");
}

}  // namespace

std::vector<PlanColumn> ScanNode::output() const { return with_columns_of(columns); }
std::string ScanNode::title() const { return "Scan " + source->name(); }

void ScanNode::describe(FieldVisitor& visitor) {
  visitor.source(source);
  visitor.line("columns");
  visitor.list(columns, [&](Column& column) {
    visitor.column(column.column);
    visitor.scalar(column.field);
  });
  visitor.line("filters");
  visitor.expressions(filters);
}

std::string ValuesNode::title() const { return rows.empty() ? "No rows" : "Values"; }

void ValuesNode::describe(FieldVisitor& visitor) {
  describe_columns(visitor, columns);
  visitor.line("rows");
  describe_rows(visitor, rows);
}

void FilterNode::describe(FieldVisitor& visitor) {
  visitor.line("terms");
  visitor.expressions(terms);
}

std::vector<PlanColumn> ProjectNode::output() const {
  return with_columns_of(definitions, inputs[0]->output());
}

void ProjectNode::describe(FieldVisitor& visitor) {
  visitor.line("adds");
  describe_definitions(visitor, definitions);
}

std::vector<PlanColumn> SeriesNode::output() const {
  std::vector<PlanColumn> columns = inputs[0]->output();
  columns.push_back(column);
  return columns;
}

void SeriesNode::describe(FieldVisitor& visitor) {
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

void ExpandNode::describe(FieldVisitor& visitor) {
  describe_columns(visitor, columns);
  visitor.line("as");
  describe_rows(visitor, rows);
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

void JoinNode::describe(FieldVisitor& visitor) {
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
}

std::vector<PlanColumn> AggregateNode::output() const {
  return with_columns_of(calls, with_columns_of(keys));
}

void AggregateNode::describe(FieldVisitor& visitor) {
  visitor.line("keys");
  describe_definitions(visitor, keys);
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

void describe_sort_keys(FieldVisitor& visitor, std::vector<SortNode::Key>& keys) {
  visitor.list(keys, [&](SortNode::Key& key) {
    visitor.expression(key.expr);
    visitor.scalar(key.descending);
    visitor.scalar(key.nulls_first);
    if (key.descending) visitor.text(" DESC");
    if (key.nulls_first) visitor.text(" NULLS FIRST");
  });
}

void SortNode::describe(FieldVisitor& visitor) {
  visitor.line("keys");
  describe_sort_keys(visitor, keys);
  visitor.line("limit");
  visitor.scalar(limit);
  if (limit) visitor.text(std::to_string(*limit));
}

void LimitNode::describe(FieldVisitor& visitor) {
  visitor.line("offset");
  visitor.scalar(offset);
  if (offset > 0) visitor.text(std::to_string(offset));
  visitor.line("limit");
  visitor.scalar(limit);
  if (limit) visitor.text(std::to_string(*limit));
  visitor.line("for each");
  visitor.expressions(restart_keys);
}

void UnionNode::describe(FieldVisitor& visitor) {
  describe_columns(visitor, columns);
  visitor.line("from");
  describe_rows(visitor, branches);
}

std::string WithNode::title() const { return fmt::format("With subplan {}", subplan); }
void WithNode::describe(FieldVisitor& visitor) { visitor.scalar(subplan); }

std::string RecursionNode::title() const {
  return fmt::format("Recursive subplan {}{}", subplan, distinct ? ", distinct" : "");
}

void RecursionNode::describe(FieldVisitor& visitor) {
  visitor.scalar(subplan);
  visitor.scalar(distinct);
  visitor.list(originals, [&](ColumnId& original) { visitor.scalar(original); }, "");
  describe_columns(visitor, columns);
  visitor.line("from");
  describe_rows(visitor, branches);
}

std::vector<PlanColumn> ReuseNode::output() const { return with_columns_of(columns); }
std::string ReuseNode::title() const { return fmt::format("Reuse subplan {}", subplan); }

void ReuseNode::describe(FieldVisitor& visitor) {
  visitor.scalar(subplan);
  visitor.line("columns");
  visitor.list(columns, [&](Column& column) {
    visitor.column(column.column);
    visitor.scalar(column.original);
  });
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
  }
  __builtin_unreachable();
}

}  // namespace thresher
