#pragma once

#include <vector>

#include "base/array.h"
#include "formats/parquet/chunk_metadata.h"
#include "formats/parquet/column_layout.h"
#include "formats/parquet/file_notes.h"
#include "formats/parquet/parquet_options.h"
#include "formats/parquet/schema.h"
#include "scan/table.h"
#include "stores/input_file.h"

namespace thresher::parquet {

/// What a file says of itself. Thread-safe. A malformed footer raises an IO error that names the file.
///
/// Nearly all of a footer describes column chunks, of which a query needs a few. They are only found when the
/// file is opened, and read when asked for.
class Footer {
 public:
  Footer(const InputFile& file, const ParquetOptions& options);

  const std::vector<Field>& fields() const { return fields_; }
  const std::vector<SchemaNode>& columns() const { return columns_; }
  const SchemaNode& column(size_t column) const { return columns_[column]; }
  /// The layout of a flat column.
  const ColumnLayout& layout(size_t column) const { return leaves_[columns_[column].first_leaf]; }
  const std::vector<SchemaElement>& elements() const { return elements_; }
  const std::vector<ColumnLayout>& leaves() const { return leaves_; }
  const std::vector<uint64_t>& row_group_sizes() const { return row_group_sizes_; }

  /// The whole Thrift structure.
  Bytes bytes() const { return {bytes_.begin(), bytes_.end()}; }
  /// Returns bytes that start with a row group's Thrift structure.
  Bytes row_group_bytes(size_t row_group) const {
    return {bytes_.begin() + group_offsets_[row_group], bytes_.end()};
  }
  /// Raises `Corruption`.
  ChunkMetadata chunk(size_t row_group, int leaf) const;
  ChunkLocation locate(size_t row_group, int leaf) const;
  ColumnStatistics statistics(size_t row_group, size_t column) const;

 private:
  void load(const ParquetOptions& options);
  /// Reads the schema's elements, the notes, and where each chunk is described. Returns for each leaf whether
  /// its bounds are in the order of its type; the list may be short.
  std::vector<bool> index(FileNotes& notes);
  void index_row_group(ByteCursor& bytes);
  void check_row_groups(size_t leaf_count) const;

  const InputFile& file_;
  Array<uint8_t> bytes_;
  /// Where in `bytes_` each row group starts, and each of its leaves' chunks.
  std::vector<uint32_t> group_offsets_;
  std::vector<std::vector<uint32_t>> chunk_offsets_;
  std::vector<SchemaElement> elements_;
  std::vector<SchemaNode> columns_;
  std::vector<Field> fields_;
  std::vector<ColumnLayout> leaves_;
  std::vector<uint64_t> row_group_sizes_;
};

/// Returns NULL if there are no bytes, or they are no value of the column.
Value decode_bound(std::optional<Bytes> bytes, const ColumnLayout& layout);
/// The result has no count of NULLs.
ColumnStatistics decode_bounds(const ChunkMetadata::Bounds& bounds, const ColumnLayout& layout);

}  // namespace thresher::parquet
