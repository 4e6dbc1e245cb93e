#pragma once

#include <cstddef>
#include <cstdint>

#include "vector/selection.h"

namespace thresher {

/// Overrides a decision that the engine otherwise makes by measuring: 'auto', 'always' or 'never'.
enum class Force : uint8_t { Auto, Always, Never };

struct ExecutionOptions {
  /// Setting `debug_batch_size`: 1 to `kBatchCapacity`.
  size_t batch_size = kBatchCapacity;
  /// Setting `debug_compaction`: copying the survivors of sparse batches into full ones.
  Force compaction = Force::Auto;
  /// Setting `debug_direct_index`: arrays in place of hash tables, for join and group keys in a small range.
  Force direct_index = Force::Auto;
  /// Setting `debug_preaggregation`: each worker reducing its rows before they are partitioned.
  Force preaggregation = Force::Auto;
  /// Setting `debug_range_sort`: sorting the build rows of each key, in a join that also has an inequality.
  Force range_sort = Force::Auto;
  /// Setting `debug_rank_strings`: sorting strings that repeat by their ranks.
  Force rank_strings = Force::Auto;
  /// Setting `debug_runtime_filters`: join builds filtering the scans that feed their probes.
  Force runtime_filters = Force::Auto;
  /// Setting `debug_reorder_terms`: ordering the terms of a filter by measured cost and selectivity.
  bool reorder_terms = true;
  /// Setting `debug_prune_morsels`: skipping morsels by their statistics.
  bool prune_morsels = true;
  /// Setting `debug_skip_sorts`: leaving rows that came in order as they are.
  bool skip_sorts = true;
  /// Setting `debug_function_shortcuts`: the quicker paths of functions and expressions for common values.
  bool function_shortcuts = true;
  /// Setting `debug_colliding_hashes`: few distinct hashes, so that tables compare unequal keys.
  bool colliding_hashes = false;
  /// Setting `enable_progress_bar`.
  bool shows_progress = true;
  /// Time each operator, for EXPLAIN ANALYZE.
  bool profile = false;
};

}  // namespace thresher
