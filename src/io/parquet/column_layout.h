#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "io/converter.h"
#include "io/input_file.h"
#include "io/table_source.h"
#include "types/logical_type.h"

namespace thresher::parquet {

/// The numbers are the format's.
enum class Codec : uint8_t { None, Snappy, Gzip, Lzo, Brotli, Lz4Hadoop, Zstd, Lz4Raw };

/// Which bounds in a column's statistics are in the order of its values.
enum class UsableBounds : uint8_t { None, Signed, TypeDefined };

/// How a flat column's values are stored, and what they become.
struct ColumnLayout {
  LogicalType type;
  /// Bytes of a stored value; 0 for byte arrays, which each follow their size. A boolean counts as a byte.
  size_t width = 0;
  /// Null for strings, and where values are stored as the engine holds them.
  Converter convert = nullptr;
  bool is_optional = false;
  UsableBounds usable_bounds = UsableBounds::None;
  /// The column's place among the file's leaves.
  int leaf = 0;
  /// If so, only the type and the leaf count.
  bool is_for_library = false;

  bool is_flat() const { return !is_for_library; }
};

struct PagePlace {
  ByteRange bytes;
  RowRange rows;
};

/// Where one column of one row group lies.
struct ChunkLocation {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint64_t row_count = 0;
  Codec codec = Codec::None;
};

}  // namespace thresher::parquet
