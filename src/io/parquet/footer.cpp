#include "io/parquet/footer.h"

#include <parquet/exception.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>
#include <parquet/statistics.h>

#include <array>
#include <cmath>

#include "base/error.h"
#include "io/parquet/corruption.h"
#include "io/parquet/schema.h"
#include "kernels/utf8.h"

namespace thresher::parquet {
namespace {

/// More than any file holds, even of constant columns; it bounds the list of morsels.
constexpr int64_t kMostRows = int64_t{1} << 40;

/// Runs `read`, and names the file in what the library or our own checks raise.
template <typename Read>
auto naming_file(const InputFile& file, Read read) {
  try {
    return read();
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    fail(ErrorKind::IO, "Cannot read '{}' as Parquet: {}", file.path(), error.what());
  }
}

std::shared_ptr<::parquet::FileMetaData> read_metadata(const InputFile& file) {
  // A file is "PAR1", the data, the footer, the footer's size, and "PAR1".
  constexpr size_t kMagicSize = 4;
  std::array<char, sizeof(uint32_t) + kMagicSize> tail{};
  expect(file.size() >= kMagicSize + tail.size(), "it is too short");
  file.read(file.size() - tail.size(), tail.size(), tail.data());
  const std::string_view magic(&tail[sizeof(uint32_t)], kMagicSize);
  expect(magic != "PARE", "encrypted files are not supported");
  expect(magic == "PAR1", "it has no footer, so it is truncated or of another format");
  const auto size = load_unaligned<uint32_t>(tail.data());
  expect(size <= file.size() - tail.size() - kMagicSize, "its footer is larger than the file");
  const Buffer footer(size);
  file.read(file.size() - tail.size() - size, size, footer.data());
  return ::parquet::FileMetaData::Make(footer.data(), int64_t{size});
}

/// NULL if the bytes are no value of the column.
Value decode_bound(const std::string& bytes, const ColumnLayout& layout) {
  const LogicalType& type = layout.type;
  if (type.is_string()) {
    return type.id() == TypeId::Blob || is_valid_utf8(bytes) ? Value::string(bytes, type) : Value(type);
  }
  if (layout.width > 0 && bytes.size() != layout.width) return Value(type);
  Vector bound;
  std::byte* value = bound.reset(type, 1);
  if (layout.convert == nullptr) {
    std::memcpy(value, bytes.data(), bytes.size());
  } else if (!layout.convert(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size(), 1, value)) {
    return Value(type);
  }
  Value result = bound.value_at(0);
  return type.is_floating() && std::isnan(result.as_double()) ? Value(type) : result;
}

}  // namespace

Footer::Footer(const InputFile& file) : file_(file) {
  naming_file(file_, [&] {
    metadata_ = read_metadata(file);
    layouts_ = column_layouts(*metadata_->schema());
    expect(!layouts_.empty(), "it has no columns");
    for (const ColumnLayout& layout : layouts_) {
      const std::string& name =
          metadata_->schema()->group_node()->field(static_cast<int>(fields_.size()))->name();
      expect(is_valid_utf8(name), "a column's name is not valid UTF-8");
      fields_.push_back({name, layout.type});
    }
    int64_t total = 0;
    for (int group = 0; group < metadata_->num_row_groups(); ++group) {
      const int64_t rows = metadata_->RowGroup(group)->num_rows();
      expect(rows >= 0 && rows <= kMostRows - total, "a row group has an impossible number of rows");
      total += rows;
      row_group_sizes_.push_back(rows);
    }
  });
}

ChunkLocation Footer::locate(size_t row_group, size_t column) const {
  return naming_file(file_, [&] {
    const auto chunk = metadata_->RowGroup(static_cast<int>(row_group))->ColumnChunk(layouts_[column].leaf);
    expect(chunk->file_path().empty(), "columns in other files are not supported");
    int64_t begin = chunk->data_page_offset();
    // Some writers give a missing dictionary the offset 0.
    if (chunk->has_dictionary_page() && chunk->dictionary_page_offset() > 0) {
      begin = std::min(begin, chunk->dictionary_page_offset());
    }
    const auto offset = static_cast<uint64_t>(begin);
    const auto size = static_cast<uint64_t>(chunk->total_compressed_size());
    expect(offset <= file_.size() && size <= file_.size() - offset, "a column lies outside the file");
    return ChunkLocation{offset, offset + size, row_group_sizes_[row_group], chunk->compression()};
  });
}

ColumnStatistics Footer::statistics(size_t row_group, size_t column) const {
  const ColumnLayout& layout = layouts_[column];
  ColumnStatistics result{Value(layout.type), Value(layout.type)};
  if (!layout.unsupported_kind.empty()) return result;
  if (!layout.is_optional) result.null_count = 0;
  const auto stored = naming_file(file_, [&] {
    return metadata_->RowGroup(static_cast<int>(row_group))->ColumnChunk(layout.leaf)->encoded_statistics();
  });
  if (!stored) return result;
  if (layout.is_optional && stored->has_null_count && stored->null_count >= 0)
    result.null_count = stored->null_count;
  // Intervals and 96-bit timestamps have no order in the format, and a maximum leaves out NaN.
  if (layout.width == 12 && !layout.type.is_decimal() && !layout.type.is_string()) return result;
  if (stored->has_min) result.min = decode_bound(stored->min(), layout);
  if (stored->has_max && !layout.type.is_floating()) result.max = decode_bound(stored->max(), layout);
  return result;
}

}  // namespace thresher::parquet
