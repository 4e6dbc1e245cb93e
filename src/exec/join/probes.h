#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <vector>

#include "exec/join/join_build.h"
#include "exec/join/match_marks.h"
#include "exec/operator.h"

namespace thresher {

/// For EXPLAIN ANALYZE: a side's rows with and without a match.
struct MatchCounts {
  void add(size_t with_match, size_t all) {
    matched += with_match;
    unmatched += all - with_match;
  }

  std::atomic<uint64_t> matched{0};
  std::atomic<uint64_t> unmatched{0};
};

/// What every kind of probe is given.
struct ProbeSetup {
  std::shared_ptr<const JoinBuild> build;
  PairColumns output;
  /// Of the columns in `output.probe`.
  std::vector<LogicalType> probe_types;
  ExecutionOptions options;
  /// Null for a side whose rows are not marked.
  std::shared_ptr<MatchCounts> probe_counts;
  std::shared_ptr<MatchCounts> build_counts;
  /// Set if the build is one of several blocks that the same probe rows meet in turn, on one thread.
  CarriedMarks* carried = nullptr;
};

/// One way of turning the matches in a build into rows. Its calls are those of a `StreamingSink`.
class Probe {
 public:
  explicit Probe(ProbeSetup setup) : setup_(std::move(setup)) {}
  virtual ~Probe() = default;

  virtual bool ignores_input() const { return setup_.build->rows().row_count == 0; }
  virtual std::unique_ptr<TransformState> make_state() = 0;
  virtual void return_state(TransformState& /*state*/) {}
  virtual Job finalize(QueryContext& /*context*/, std::shared_ptr<Source>& /*rest*/) { co_return; }

 protected:
  const ProbeSetup setup_;
};

/// Gives the matching pairs.
std::unique_ptr<Probe> make_inner_probe(ProbeSetup setup);

struct OuterSides {
  /// Whose rows without a match are given too, padded with NULLs.
  bool keeps_probe;
  bool keeps_build;
  /// Whether a second match of a kept row is an error, as in a scalar subquery.
  bool is_single;
};

/// Left, right and full joins.
std::unique_ptr<Probe> make_outer_probe(ProbeSetup setup, OuterSides sides);

/// Semi, anti and mark joins that give probe rows.
std::unique_ptr<Probe> make_existence_probe(ProbeSetup setup, Verdict verdict);

/// Semi, anti and mark joins that give build rows, after the last probe row.
std::unique_ptr<Probe> make_marking_probe(ProbeSetup setup, Verdict verdict);

}  // namespace thresher
