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

struct WindowSpec {
  /// Of the input.
  std::vector<LogicalType> types;
  /// They have the channels after the input's.
  std::vector<Value> constants;
  /// The first so many columns are given, and then the calls.
  size_t kept_columns = 0;
  std::vector<size_t> partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;
  std::optional<uint64_t> limit;
};

struct WindowOperator {
  std::shared_ptr<Sink> sink;
  std::shared_ptr<Rounds> output;
};

/// Without keys it keeps the order of its input.
WindowOperator make_window(QueryContext& context, WindowSpec spec);

}  // namespace thresher
