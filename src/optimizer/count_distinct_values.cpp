#include <algorithm>
#include <array>

#include "kernels/group_table.h"
#include "kernels/take.h"
#include "optimizer/estimator.h"
#include "optimizer/passes.h"
#include "scan/table_scan.h"

namespace thresher {

namespace {

/// A smaller table is scanned in about the time that a better plan could save.
constexpr double kFewestRowsToSample = 200'000;

/// Estimates from one batch in the middle of the table.
std::optional<double> sample_distinct(const ScanNode& scan, const ScanNode::Column& column) {
  const ScanRequest request{
      .source = scan.splits, .fields = {column.field}, .layout = {column.column.id}, .output = {0}};
  TableScan sample(request);
  Batch batch;
  if (!sample.open(scan.splits->morsel_count() / 2) || !sample.next(batch) ||
      batch.selected_count() < kBatchCapacity / 2)
    return std::nullopt;
  batch = materialize(std::move(batch));
  GroupTable table({column.column.type}, false);
  std::array<uint32_t, kBatchCapacity> groups;
  table.find_or_add(batch.columns, batch.rows(), groups.data());
  std::vector<uint32_t> counts(table.size());
  double runs = 0;
  for (size_t row = 0; row < batch.row_count; ++row) {
    ++counts[groups[row]];
    runs += row == 0 || groups[row] != groups[row - 1] ? 1 : 0;
  }
  const auto seen = static_cast<double>(table.size());
  // Values that never come back are clustered, and the rest of the table has others.
  if (runs == seen) return seen / static_cast<double>(batch.row_count) * scan.splits->row_count();
  // Chao's estimator, from the values that came once and twice.
  const auto once = static_cast<double>(std::ranges::count(counts, 1));
  const auto twice = static_cast<double>(std::ranges::count(counts, 2));
  return seen + once * (once - 1) / (2 * (twice + 1));
}

/// `wanted` gathers the columns on which joins match, the keys of aggregates in a plan with joins, and what
/// grouped DISTINCT aggregates read. A node comes before its inputs.
void sample_below(PlanNode& node, bool wants_keys, ColumnSet& wanted) {
  if (node.kind == NodeKind::Join) wanted.merge(referenced_columns(node));
  if (const auto* aggregate = node.as<AggregateNode>()) {
    for (const Definition& key : aggregate->keys) {
      if (wants_keys) wanted.insert(key.expr->column);
    }
    for (const AggregateNode::Call& call : aggregate->calls) {
      if (call.distinct && !aggregate->keys.empty()) wanted.insert(call.arguments[0]->column);
    }
  }
  if (auto* scan = node.as<ScanNode>(); scan != nullptr && scan->splits->is_open() &&
                                        !scan->splits->is_remote() &&
                                        scan->splits->row_count() >= kFewestRowsToSample) {
    for (ScanNode::Column& column : scan->columns) {
      if (column.column.type.is_string() && wanted.contains(column.column.id) &&
          !scan->splits->summary(column.field).distinct)
        column.distinct = sample_distinct(*scan, column);
    }
  }
  for (const PlanPtr& input : node.inputs) sample_below(*input, wants_keys, wanted);
}

}  // namespace

void count_distinct_values(Plan& plan, const OptimizerOptions& /*options*/) {
  ColumnSet wanted;
  sample_below(*plan.root, has_join(*plan.root), wanted);
}

}  // namespace thresher
