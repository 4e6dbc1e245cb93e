#pragma once

#include "cluster/coordinator.h"

namespace thresher {

// The ways to end a stage. Each runs the fragment to its end, and keeps those of its columns that are
// `wanted`, and the keys. Counts of buckets are powers of two.

/// One bucket. With a `limit`, no more tasks are run than give so many first rows.
DatasetPtr gather(Coordinator& coordinator, Fragment fragment, const ColumnSet& wanted,
                  std::optional<uint64_t> limit = std::nullopt);

/// Buckets by the hash of the keys, which are columns: `count` of them, or as many as one stage may make.
DatasetPtr shuffle(Coordinator& coordinator, Fragment fragment, ColumnSet wanted, const ExprList& keys,
                   size_t count, bool sets_nulls_apart = false);

/// Divides the buckets of a shuffle further, until there are `count`.
DatasetPtr refine(Coordinator& coordinator, DatasetPtr rows, size_t count);

/// Divides what was gathered into ranges of about equal size, in the order of the keys, which are columns.
DatasetPtr divide_by_range(Coordinator& coordinator, const DatasetPtr& rows,
                           const std::vector<SortNode::Key>& keys);

/// Enough buckets for so many bytes, and for every slot of the cluster.
size_t bucket_count(const Coordinator& coordinator, double bytes);
/// For a fragment that is about to be shuffled, by its estimate.
size_t bucket_count(const Coordinator& coordinator, const Fragment& fragment, const ColumnSet& wanted);
/// `count`, unless the measured size calls for enough more to pay for refining.
size_t measured_bucket_count(const Coordinator& coordinator, size_t count, uint64_t rows, uint64_t bytes);

}  // namespace thresher
