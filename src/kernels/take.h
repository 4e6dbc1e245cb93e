#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "vector/batch.h"

namespace thresher {

/// Row numbers in any order, repeats allowed, as a join or a sort makes them.
struct GatherList {
  const uint32_t* indices;
  size_t count;
  /// Keeps `indices` alive.
  const Buffer& owner;
};

/// The entries of up to `kBatchCapacity` rows, written to `scratch` if they must be computed.
const uint32_t* entries_of(const Vector& source, const uint32_t* rows, size_t count, uint32_t* scratch);

/// Makes `out` a flat copy of the given rows of `source`, which is another vector. Strings and children are
/// shared.
void take(const Vector& source, const uint32_t* rows, size_t count, Vector& out);

/// `source` itself if it is flat, otherwise `scratch` holding a flat copy of its first `count` rows.
const Vector& flatten(const Vector& source, size_t count, Vector& scratch);

/// The given rows as a flat vector: `source` itself if it already is one, otherwise `scratch`.
const Vector& gathered(const Vector& source, Rows rows, Vector& scratch);

/// Moves entry i of a flat vector to entry places[i], which is quicker than `take` for places that ascend in
/// many runs. Strings and children are shared.
Vector permuted(const Vector& source, const uint32_t* places);

/// Writes row i of `source` to entry rows[i] of `out`, a flat vector that `reset` made.
void scatter(const Vector& source, Rows rows, Vector& out);

/// The given rows of `source`, without copying values.
Vector slice(const Vector& source, const GatherList& rows);

/// Appends to `out` a slice of each column that `channels` names. Columns that share their indices
/// go on sharing them.
void slice_columns(std::span<const Vector> columns, std::span<const size_t> channels, const GatherList& rows,
                   std::vector<Vector>& out);

/// Drops the batch's selection by slicing every column.
void apply_selection(Batch& batch);

/// The batch's selected rows in flat columns, copying only the columns that need it.
Batch materialize(Batch batch);

/// The first `count` entries of a flat vector whose type `fits_int64`, widened in `scratch` unless they
/// already have 64 bits. A NULL gives an arbitrary number.
const int64_t* as_int64(const Vector& flat, size_t count, Buffer& scratch);

}  // namespace thresher
