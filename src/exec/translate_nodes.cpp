#include <algorithm>

#include "base/interrupt.h"
#include "exec/aggregate/aggregate.h"
#include "exec/fan_out.h"
#include "exec/pipeline_builder.h"
#include "exec/sort/sort.h"
#include "exec/sources.h"
#include "exec/transforms.h"
#include "exec/write.h"
#include "plan/host_function.h"
#include "plan/window_node.h"
#include "scan/scan_plan.h"
#include "scan/top_bound.h"

namespace thresher {

namespace {

void collect_reused_columns(const PlanNode& node, uint32_t subplan, ColumnSet& columns) {
  if (const auto* reuse = node.as<ReuseNode>(); reuse != nullptr && reuse->subplan == subplan) {
    for (const ReuseNode::Column& column : reuse->columns) columns.insert(column.original);
  }
  for (const PlanPtr& input : node.inputs) collect_reused_columns(*input, subplan, columns);
}

/// Unlike `any_value`, or `arg_min` among ties, these show nothing of the order of their rows.
bool is_plain_total(const AggregateNode::Call& call) {
  constexpr std::string_view kTotals[] = {"avg", "count", "max", "min", "sum"};
  return std::ranges::count(kTotals, call.function->name) > 0 && !call.function->follows_input_order;
}

}  // namespace

Stream PipelineBuilder::translate_by_kind(const PlanNode& node, ColumnSet wanted) {
  poll_interrupt();
  switch (node.kind) {
    case NodeKind::Scan: return translate_scan(*node.as<ScanNode>(), wanted);
    case NodeKind::Values:
      return start(make_values_source(node.as<ValuesNode>()->rows, options().batch_size), node.output());
    case NodeKind::Filter: return translate_filter(*node.as<FilterNode>(), std::move(wanted));
    case NodeKind::Project: return translate_project(*node.as<ProjectNode>(), std::move(wanted));
    case NodeKind::Series: return translate_series(*node.as<SeriesNode>(), wanted);
    case NodeKind::Join: return translate_join(*this, *node.as<JoinNode>(), wanted);
    case NodeKind::Aggregate: return translate_aggregate(*node.as<AggregateNode>());
    case NodeKind::Sort: return translate_sort(*node.as<SortNode>(), wanted);
    case NodeKind::Limit: return translate_limit(*node.as<LimitNode>(), std::move(wanted));
    case NodeKind::Union: return translate_union(*node.as<UnionNode>(), wanted);
    case NodeKind::With: return translate_with(*node.as<WithNode>(), std::move(wanted));
    case NodeKind::Reuse: return translate_reuse(*node.as<ReuseNode>());
    case NodeKind::Expand: return translate_expand(*node.as<ExpandNode>(), wanted);
    case NodeKind::Window: return translate_window(*node.as<WindowNode>(), wanted);
    case NodeKind::Recursion: return translate_recursion(*node.as<RecursionNode>());
    case NodeKind::Write: return translate_write(*node.as<WriteNode>());
  }
  __builtin_unreachable();
}

Stream PipelineBuilder::translate_scan(const ScanNode& scan, const ColumnSet& wanted) {
  auto request = std::make_unique<ScanRequest>();
  request->source = scan.splits;
  request->filters = scan.filters;
  request->batch_size = options().batch_size;
  request->reorder_terms = options().reorder_terms;
  request->prunes = options().prune_morsels;
  request->may_reorder_rows = &scan == order_free_input_ && options().compaction != Force::Never;
  request->counts_rows = options().profile;
  request->keep_weak_filters = options().runtime_filters == Force::Always;
  ScanFreedom freedom{.may_divide_morsels = !scan.keeps_morsels_whole};
  std::vector<PlanColumn> output;
  for (const ScanNode::Column& column : scan.columns) {
    const size_t slot = request->fields.size();
    request->fields.push_back(column.field);
    request->layout.push_back(column.column.id);
    if (wanted.contains(column.column.id)) {
      request->output.push_back(slot);
      output.push_back(column.column);
    }
    for (const auto& [id, key] : scan.applied_filters) {
      const std::shared_ptr<RuntimeFilter> filter =
          columns_of(*key).contains(column.column.id) ? runtime_filter(id) : nullptr;
      if (!filter) continue;
      request->key_filters.emplace_back(slot, filter, key->kind == ExprKind::Column ? nullptr : key);
      if (id == scan.leading_filter) freedom.leading = &request->key_filters.back();
      filter->scanned_rows += scan.splits->row_count();
    }
  }
  const bool filters = !request->filters.empty() || !request->key_filters.empty();
  Stream stream = start(make_scan_source(std::move(request), freedom, context_, early_bytes_), output);
  stream.may_be_sparse = filters;
  return stream;
}

Stream PipelineBuilder::translate_filter(const FilterNode& filter, ColumnSet wanted) {
  wanted.merge(referenced_columns(filter));
  Stream stream = translate(*filter.inputs[0], std::move(wanted));
  append(stream, make_filter_transform(make_and(filter.terms), stream.layout, options()));
  stream.may_be_sparse = true;
  return stream;
}

Stream PipelineBuilder::translate_project(const ProjectNode& node, ColumnSet wanted) {
  if (node.definitions.size() == 1 && find_host_call(*node.definitions[0].expr))
    return translate_host_call(node, wanted);
  ColumnSet below = wanted;
  std::vector<Definition> definitions;
  for (const Definition& definition : node.definitions) {
    if (!wanted.contains(definition.column.id)) continue;
    collect_columns(*definition.expr, below);
    definitions.push_back(definition);
  }
  Stream stream = translate(*node.inputs[0], std::move(below));
  if (definitions.empty()) return stream;
  ExprList expressions = stream.references(wanted);
  const size_t kept = expressions.size();
  for (const Definition& definition : definitions) expressions.push_back(definition.expr);
  if (node.estimated_rows > kBatchCapacity && numbers_rows(expressions)) pass_through_queue(stream);
  project(stream, expressions);
  for (size_t i = 0; i < definitions.size(); ++i) stream.layout[kept + i] = definitions[i].column.id;
  return stream;
}

Stream PipelineBuilder::translate_series(const SeriesNode& series, const ColumnSet& wanted) {
  ColumnSet below = wanted;
  below.merge(referenced_columns(series));
  Stream stream = translate(*series.inputs[0], std::move(below));
  ExprList inputs = stream.references(wanted);
  const size_t kept = inputs.size();
  inputs.insert(inputs.end(), series.bounds.begin(), series.bounds.end());
  project(stream, inputs);
  append(stream, make_series_transform(kept, series.inclusive, options()));
  // The numbers take the place of the start, whose type they have.
  stream.types.resize(kept + 1);
  stream.layout.resize(kept + 1);
  stream.layout.back() = series.column.id;
  return stream;
}

Stream PipelineBuilder::translate_expand(const ExpandNode& expand, const ColumnSet& wanted) {
  ColumnSet below = referenced_columns(expand);
  below.insert(wanted.begin(), wanted.end());
  Stream stream = translate(*expand.inputs[0], std::move(below));
  consolidate(stream);
  const ExprList kept = stream.references(wanted);
  std::vector<ExprList> rows = expand.rows;
  for (ExprList& row : rows) row.insert(row.end(), kept.begin(), kept.end());
  append(stream, make_expand_transform(rows, stream.layout));
  stream.layout.clear();
  stream.types.clear();
  for (const PlanColumn& column : expand.columns) stream.layout.push_back(column.id);
  for (const ExprPtr& column : kept) stream.layout.push_back(column->column);
  for (const ExprPtr& value : rows[0]) stream.types.push_back(value->type);
  return stream;
}

Stream PipelineBuilder::translate_aggregate(const AggregateNode& aggregate) {
  ExprList inputs;
  std::vector<LogicalType> key_types;
  for (const Definition& key : aggregate.keys) {
    inputs.push_back(key.expr);
    key_types.push_back(key.expr->type);
  }
  std::vector<AggregateCall> calls;
  for (const AggregateNode::Call& call : aggregate.calls) {
    calls.push_back({call.function});
    for (const ExprPtr& argument : call.arguments)
      calls.back().channels.push_back(place_in(inputs, argument));
  }
  if (!aggregate.morsel_ranges.empty()) {
    Stream stream = translate_columns(*aggregate.inputs[0], inputs);
    std::vector<std::shared_ptr<StreamingSink>> joins;
    for (const Phase& phase : stream.phases) {
      if (phase.finalized) joins.push_back(phase.finalized);
    }
    append_streaming_sink(stream, make_clustered_aggregate(context_, std::move(key_types), std::move(calls),
                                                           aggregate.morsel_ranges, std::move(joins)));
    stream.set_columns(aggregate.output());
    return stream;
  }
  if (key_types.empty() && std::ranges::all_of(aggregate.calls, is_plain_total))
    order_free_input_ = aggregate.inputs[0].get();
  const auto [sink, source] =
      key_types.empty() ? make_ungrouped_aggregate(std::move(calls))
                        : make_grouped_aggregate(context_, std::move(key_types), std::move(calls),
                                                 aggregate.strategy == AggregateNode::Strategy::Holistic);
  return start(source, aggregate.output(), feed(*aggregate.inputs[0], std::move(inputs), sink));
}

std::shared_ptr<Pipeline> PipelineBuilder::feed(const PlanNode& node, ExprList columns,
                                                std::shared_ptr<Sink> sink) {
  if (const auto* reuse = node.as<ReuseNode>(); reuse != nullptr && shared_.at(reuse->subplan).fan_out) {
    Substitution originals;
    for (const auto& [column, original] : reuse->columns)
      originals[column.id] = make_column(original, column.type);
    for (ExprPtr& column : columns) column = substitute(column, originals);
    own(*sink);
    const SharedRows& shared = shared_.at(reuse->subplan);
    shared.fan_out->add(std::move(columns), std::move(sink));
    return shared.pipeline;
  }
  return end(translate_columns(node, columns), std::move(sink));
}

Stream PipelineBuilder::translate_columns(const PlanNode& node, const ExprList& columns) {
  ColumnSet wanted;
  for (const ExprPtr& column : columns) collect_columns(*column, wanted);
  Stream stream = translate(node, std::move(wanted));
  consolidate(stream);
  project(stream, columns);
  return stream;
}

Stream PipelineBuilder::translate_sort(const SortNode& sort, const ColumnSet& wanted) {
  ColumnSet below = referenced_columns(sort);
  below.insert(wanted.begin(), wanted.end());
  std::shared_ptr<SharedTopBound> bound;
  for (const FilterEdge& edge : sort.published_filters) {
    if (const auto filter = runtime_filter(edge.id))
      bound = filter->top = std::make_shared<SharedTopBound>(sort.keys[0].descending);
  }
  Stream stream = translate(*sort.inputs[0], std::move(below));
  ExprList inputs = stream.references(wanted);
  std::vector<PlanColumn> output;
  std::vector<size_t> channels;
  for (const ExprPtr& column : inputs) {
    channels.push_back(output.size());
    output.push_back({column->column, column->type});
  }
  std::vector<SortKey> keys;
  for (const SortNode::Key& key : sort.keys)
    keys.push_back({place_in(inputs, key.expr), key.descending, key.nulls_first});
  project(stream, inputs);
  const auto [sink, source] = make_sort(
      context_, {stream.types, std::move(keys), std::move(channels), sort.limit.value_or(UINT64_MAX), bound});
  return start(source, output, end(std::move(stream), sink));
}

Stream PipelineBuilder::translate_limit(const LimitNode& limit, ColumnSet wanted) {
  wanted.merge(referenced_columns(limit));
  const PlanNode* input = limit.inputs[0].get();
  while (input->kind == NodeKind::Project) input = input->inputs[0].get();
  if (input->kind == NodeKind::Recursion && limit.limit && limit.restart_keys.empty())
    wanted_rows_[input] = *limit.limit + std::min(limit.offset, UINT64_MAX - *limit.limit);
  Stream stream = translate(*limit.inputs[0], wanted);
  ExprList inputs = stream.references(wanted);
  std::vector<size_t> restart_keys;
  for (const ExprPtr& key : limit.restart_keys) restart_keys.push_back(place_in(inputs, key));
  project(stream, inputs);
  append_streaming_sink(stream, make_limit(limit.offset, limit.limit, std::move(restart_keys)));
  stream.serial_rows = limit.restart_keys.empty() ? limit.limit.value_or(UINT64_MAX) : UINT64_MAX;
  return stream;
}

Stream PipelineBuilder::translate_union(const UnionNode& node, const ColumnSet& wanted) {
  Stream all;
  for (size_t input = 0; input < node.inputs.size(); ++input) {
    ColumnSet below;
    ExprList expressions;
    all.layout.clear();
    for (size_t i = 0; i < node.columns.size(); ++i) {
      if (!wanted.contains(node.columns[i].id)) continue;
      collect_columns(*node.branches[input][i], below);
      expressions.push_back(node.branches[input][i]);
      all.layout.push_back(node.columns[i].id);
    }
    Stream branch = translate(*node.inputs[input], std::move(below));
    project(branch, expressions);
    consolidate(branch);
    all.types = std::move(branch.types);
    std::ranges::move(branch.phases, std::back_inserter(all.phases));
  }
  return all;
}

Stream PipelineBuilder::translate_with(const WithNode& with, ColumnSet wanted) {
  ColumnSet reused;
  collect_reused_columns(*with.inputs[1], with.subplan, reused);
  Stream stream = translate(*with.inputs[0], reused);
  project(stream, stream.references(reused));
  SharedRows& shared = shared_[with.subplan];
  shared.layout = stream.layout;
  if (with.is_streamed) {
    shared.pipeline = end(std::move(stream), shared.fan_out = std::make_shared<FanOut>(shared.layout));
  } else {
    shared.pipeline = end(std::move(stream), shared.rows = std::make_shared<Materializer>());
  }
  return translate(*with.inputs[1], std::move(wanted));
}

Stream PipelineBuilder::translate_write(const WriteNode& write) {
  Stream stream = translate(*write.inputs[0], referenced_columns(write));
  project(stream, write.values);
  if (options().profile) append(stream, make_row_counter());
  pass_through_queue(stream);
  Phase& phase = stream.phases[0];
  phase.source = make_write_source(context_, phase.queue, write.writer);
  own(*phase.source);
  return {.phases = std::move(stream.phases)};
}

Stream PipelineBuilder::translate_reuse(const ReuseNode& reuse) {
  const SharedRows& shared = shared_.at(reuse.subplan);
  std::vector<size_t> channels;
  for (const ReuseNode::Column& column : reuse.columns)
    channels.push_back(channel_of(shared.layout, column.original));
  return start(make_materialized_source(shared.rows, std::move(channels), options().batch_size),
               reuse.output(), shared.pipeline);
}

}  // namespace thresher
