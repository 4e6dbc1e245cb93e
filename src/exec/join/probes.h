#pragma once

#include <memory>
#include <vector>

#include "exec/join/match_marks.h"
#include "exec/join/pair_finder.h"

namespace thresher {

/// What every kind of probe is given.
struct ProbeSetup {
  std::shared_ptr<const JoinBuild> build;
  PairColumns output;
  /// Of the columns in `output.probe`.
  std::vector<LogicalType> probe_types;
  ExecutionOptions options;
};

/// Gives the matching pairs.
std::shared_ptr<Transform> make_inner_probe(ProbeSetup setup);

struct OuterSides {
  /// Whose rows without a match are given too, padded with NULLs.
  bool keeps_probe;
  bool keeps_build;
  /// Whether a second match of a kept row is an error, as in a scalar subquery.
  bool is_single;
};

/// Left, right and full joins.
std::shared_ptr<StreamingSink> make_outer_probe(ProbeSetup setup, OuterSides sides);

/// Semi, anti and mark joins that give probe rows.
std::shared_ptr<Transform> make_existence_probe(ProbeSetup setup, Verdict verdict);

/// Semi, anti and mark joins that give build rows, after the last probe row.
std::shared_ptr<StreamingSink> make_marking_probe(ProbeSetup setup, Verdict verdict);

}  // namespace thresher
