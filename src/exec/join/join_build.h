#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "exec/join/join_index.h"
#include "expr/evaluator.h"
#include "io/runtime_filter.h"

namespace thresher {

/// Columns of a pair of rows: some of the probe row's, then some of the build row's.
struct PairColumns {
  std::vector<size_t> probe;
  std::vector<size_t> build;
};

/// Defines a set of pairs: those that the index gives and the residual predicate, if any, passes.
struct PairSearch {
  JoinIndexPtr index;
  ExprPtr residual;
  PairColumns residual_columns;
  Layout residual_layout;
};

/// Collects a join's build side and indexes it. Once finished it is the probes' immutable shared state.
class JoinBuild final : public RowCollector {
 public:
  struct FilterOutput {
    size_t channel;
    std::shared_ptr<RuntimeFilter> filter;
  };

  using RowCollector::RowCollector;

  Job finish(QueryContext& context, SinkStates states) override;
  void add_notes(std::vector<std::string>& notes) const override;

  /// The identity of a column's entries as a dictionary, which lets later operators work once per build row.
  uint64_t dictionary_id(size_t channel) const { return dictionary_ids_[channel]; }

  PairSearch matches;
  /// Of a Mark join whose test can be NULL: the pairs for which it is.
  std::optional<PairSearch> unknowns;
  std::vector<FilterOutput> filters;

 private:
  Job fill_filter(QueryContext& context, const FilterOutput& output);

  std::vector<uint64_t> dictionary_ids_;
  bool is_finished_ = false;
};

}  // namespace thresher
