#pragma once

#include <memory>

#include "storage/column_chunk.h"

namespace thresher {

using ChunkPtr = std::shared_ptr<const ColumnChunk>;

/// An encoded column that is in memory, or that a database file holds and reads on demand. What a plan needs
/// to know of it is always at hand. It never changes, and is thread-safe.
class ChunkHandle {
 public:
  ChunkHandle(size_t rows, size_t bytes, ColumnStatistics known)
      : row_count(rows), decoded_bytes(bytes), statistics(std::move(known)) {}
  virtual ~ChunkHandle() = default;

  /// Raises an IO error if the file cannot be read, or is damaged.
  virtual ChunkPtr chunk() const = 0;
  /// That of the chunk, which need not be read for this. Null if it has none.
  virtual std::shared_ptr<const TableDictionary> dictionary() const = 0;

  const size_t row_count;
  const size_t decoded_bytes;
  const ColumnStatistics statistics;
};

using ChunkHandlePtr = std::shared_ptr<const ChunkHandle>;

/// Keeps a chunk in memory, without its sketch.
ChunkHandlePtr store_column(ColumnChunk chunk);

/// Stores ascending numbers, such as positions in a row group, of which there is at least one.
ChunkHandlePtr store_numbers(std::span<const uint32_t> numbers);
/// Returns what `store_numbers` was given, or nothing for null.
Array<uint32_t> read_numbers(const ChunkHandlePtr& column);

}  // namespace thresher
