#pragma once

#include "cluster/cluster.h"
#include "cluster/routing.h"
#include "plan/plan_node.h"

namespace thresher {

/// Rows that lie in the object store. The driver knows only their sizes.
struct Dataset {
  /// One block. It has rows.
  struct Piece {
    ObjectPtr object;
    uint64_t rows = 0;
    uint64_t bytes = 0;
  };

  std::string name;
  /// Its place in the query's `StageLog`, if a stage made it.
  std::optional<size_t> stage;
  std::vector<PlanColumn> columns;
  /// Its buckets are the outputs of this.
  Routing routing;
  /// Bucket by bucket, and in order within each.
  std::vector<Piece> pieces;
  /// Each bucket's first piece, and then their count.
  std::vector<size_t> starts;

  uint64_t rows() const { return total(&Piece::rows); }
  uint64_t bytes() const { return total(&Piece::bytes); }

 private:
  uint64_t total(uint64_t Piece::* measure) const {
    uint64_t sum = 0;
    for (const Piece& piece : pieces) sum += piece.*measure;
    return sum;
  }
};

using DatasetPtr = std::shared_ptr<const Dataset>;

}  // namespace thresher
