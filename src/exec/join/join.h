#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "exec/join/probes.h"
#include "kernels/sort_key.h"

namespace thresher {

/// A join, apart from how much of its build side fits in memory.
struct JoinSpec {
  /// The channels of one input that decide where a row goes if the join is partitioned.
  struct Keys {
    /// Those of all the equalities.
    std::vector<size_t> equal;
    /// Those in which a NULL bears on rows with any key, as in NOT IN.
    std::vector<size_t> tested;
  };
  struct FilterOutput {
    size_t channel;
    std::shared_ptr<RuntimeFilter> filter;
  };

  /// What so many build rows and their indexes take.
  size_t memory_for(size_t row_count, size_t bytes) const { return bytes + row_count * index_bytes_per_row; }

  std::vector<LogicalType> build_types;
  PairSearch matches;
  std::optional<PairSearch> unknowns;
  size_t index_bytes_per_row = 0;
  std::vector<FilterOutput> filters;
  Keys probe_keys;
  Keys build_keys;
  /// Whether a build row may be given without a match.
  bool keeps_build = false;
  /// Of an ASOF join: an order of the build rows in which a probe row's first match is its nearest.
  std::optional<SortKey> nearest_first;
  /// Lacks the build.
  ProbeSetup setup;
  std::function<std::unique_ptr<Probe>(ProbeSetup)> make_probe;
};

struct JoinOperators {
  std::shared_ptr<Sink> build;
  std::shared_ptr<StreamingSink> probe;
};

/// If the build side fits in memory, probe rows stream through. If not, both sides are partitioned, and the
/// probe's `finalize` joins each pair of partitions.
JoinOperators make_join_operators(QueryContext& context, JoinSpec spec);

}  // namespace thresher
