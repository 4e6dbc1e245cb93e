#pragma once

#include "storage/chunk_handle.h"
#include "storage/column_encoder.h"

namespace thresher {

// A key index tells which zones of a row group may hold a value, where the zone map cannot. It is a sorted
// run of numbers, each the high 26 bits of a value's stable hash above 6 bits for its zone. One lookup in 550
// names a zone in vain.

/// Whether the column has several zones, whose ranges overlap.
bool needs_key_index(const ColumnChunk& column);

/// Indexes the rows of one column of a row group.
ChunkHandlePtr build_key_index(std::span<const ColumnPiece> pieces);

/// Indexes a column if it needs that, and otherwise returns null.
ChunkHandlePtr key_index_of(const ColumnChunk& column);

/// Returns a bit for each zone that may have a value with one of these stable hashes.
uint64_t find_zones(const ChunkHandle& index, std::span<const uint64_t> hashes);

}  // namespace thresher
