#pragma once

#include "cluster/cluster.h"
#include "cluster/routing.h"
#include "exec/operator.h"
#include "kernels/page.h"

namespace thresher {

/// Ends a task's query: turns its rows into one block for each output. Until then, they can spill.
class BlockSink final : public Sink {
 public:
  struct Output {
    Block block;
    uint64_t rows = 0;
  };

  BlockSink(Routing routing, const std::vector<LogicalType>& types);

  std::unique_ptr<SinkState> make_state() override;
  Job finish(QueryContext& context, SinkStates states) override;

  /// Once it has finished. They are charged to no budget.
  std::vector<Output> outputs;

 private:
  class State;

  /// The output of each selected row. For ranges, the batch is flat and has no selection.
  void find_targets(const Batch& batch, uint64_t* targets) const;
  size_t range_of(const Batch& batch, size_t row) const;

  const Routing routing_;
  std::vector<size_t> key_channels_;
  Batch splitters_;
};

}  // namespace thresher
