#pragma once

#include <memory>
#include <vector>

#include "io/input_file.h"
#include "io/parquet/column_layout.h"
#include "io/table_source.h"

namespace parquet {
class FileMetaData;
}

namespace thresher::parquet {

/// What a file says of itself. Thread-safe. A malformed footer raises an IO error that names the file.
class Footer {
 public:
  explicit Footer(const InputFile& file);

  const std::vector<Field>& fields() const { return fields_; }
  const ColumnLayout& layout(size_t column) const { return layouts_[column]; }
  const std::vector<uint64_t>& row_group_sizes() const { return row_group_sizes_; }

  ChunkLocation locate(size_t row_group, size_t column) const;
  ColumnStatistics statistics(size_t row_group, size_t column) const;

 private:
  const InputFile& file_;
  std::shared_ptr<::parquet::FileMetaData> metadata_;
  std::vector<Field> fields_;
  std::vector<ColumnLayout> layouts_;
  std::vector<uint64_t> row_group_sizes_;
};

}  // namespace thresher::parquet
