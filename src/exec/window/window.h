#pragma once

#include "exec/operator.h"
#include "functions/window_function.h"
#include "kernels/sort_key.h"
#include "syntax/frame.h"
#include "types/value.h"

namespace thresher {

struct AggregateFunction;

/// A window node's call, with channels for its expressions.
struct WindowCall {
  struct Bound {
    FrameBound kind;
    size_t channel = 0;
  };

  WindowFunction function;
  LogicalType type;
  std::shared_ptr<const AggregateFunction> aggregate;
  std::vector<size_t> arguments;
  bool distinct = false;
  bool ignores_nulls = false;
  bool covers_partition = false;
  FrameUnit unit;
  Bound start, end;
  FrameExclusion exclusion;
  size_t range_key = 0;
};

/// Describes a window operator: its input, its partitioning and order, and its calls.
struct WindowSpec {
  /// The types of the input columns.
  std::vector<LogicalType> types;
  /// Constants occupy the channels that follow the input's.
  std::vector<Value> constants;
  /// The output is this many leading input columns, followed by the results of the calls.
  size_t kept_columns = 0;
  std::vector<size_t> partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;
  std::optional<uint64_t> limit;
  /// Whether the input ascends by the first partition key, which has no NULLs.
  bool is_clustered = false;
};

/// The two ends of a window operator. The output may be read once the sink has finished.
struct WindowOperator {
  std::shared_ptr<Sink> sink;
  std::shared_ptr<Rounds> output;
};

/// Without partition or order keys, the operator keeps the order of its input.
WindowOperator make_window(QueryContext& context, WindowSpec spec);

}  // namespace thresher
