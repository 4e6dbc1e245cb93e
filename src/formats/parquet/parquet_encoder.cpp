#include "formats/parquet/parquet_encoder.h"

#include <map>

#include "formats/parquet/arrow_schema.h"
#include "formats/parquet/chunk_writer.h"
#include "formats/parquet/thrift_writer.h"
#include "formats/parquet/writer_name.h"

// Field numbers are those of parquet.thrift.
namespace thresher {
namespace parquet {
namespace {

constexpr std::string_view kFileMagic = "PAR1";

Codec codec_named(const std::string& name) {
  static const std::map<std::string, Codec> codecs = {{"", Codec::None},     {"snappy", Codec::Snappy},
                                                      {"gzip", Codec::Gzip}, {"brotli", Codec::Brotli},
                                                      {"zstd", Codec::Zstd}, {"lz4_raw", Codec::Lz4Raw}};
  return codecs.at(name);
}

/// Each piece is a row group. Only the footer depends on where its pages are in the file.
class ParquetEncoder final : public FileEncoder {
 public:
  explicit ParquetEncoder(const WriteOptions& options) : options_(options), schema_(options) {}

  Append encode(const FilePiece& piece) override {
    const auto chunks = std::make_shared<std::vector<WrittenChunk>>();
    Compressor compressor(options_);
    for (size_t column = 0; column < options_.fields.size() && !piece.batches.empty(); ++column)
      std::ranges::move(
          write_column_chunks(piece.batches, column, &schema_.leaves[chunks->size()], compressor),
          std::back_inserter(*chunks));
    uint64_t rows = 0;
    for (const Batch& batch : piece.batches) rows += batch.row_count;
    return [=, this, is_first = piece.is_first, is_last = piece.is_last](OutputFile& file) {
      if (is_first) file.write(kFileMagic);
      if (rows > 0) append_row_group(*chunks, rows, file);
      if (is_last) file.write(footer());
    };
  }

 private:
  void append_row_group(const std::vector<WrittenChunk>& chunks, uint64_t rows, OutputFile& file) {
    std::vector<std::string> columns;
    uint64_t uncompressed_size = 0;
    for (const WrittenChunk& chunk : chunks) {
      columns.push_back(
          chunk.thrift_metadata(schema_.leaves[columns.size()], codec_named(options_.compression), offset_));
      file.write(chunk.pages.text());
      offset_ += chunk.pages.size();
      uncompressed_size += chunk.uncompressed_size;
    }
    row_groups_.push_back(
        ThriftWriter().list(1, Wire::Struct, columns).i64(2, uncompressed_size).i64(3, rows).finish());
    row_count_ += rows;
  }

  std::string footer() const {
    const std::vector<std::string> orders_by_type(schema_.leaves.size(),
                                                  ThriftWriter().structure(1).finish());
    ThriftWriter metadata;
    metadata.i32(1, 2)
        .list(2, Wire::Struct, schema_.elements)
        .i64(3, row_count_)
        .list(4, Wire::Struct, row_groups_);
    std::vector<std::string> pairs;
    const auto add_pair = [&](std::string_view key, std::string_view value) {
      pairs.push_back(ThriftWriter().binary(1, key).binary(2, value).finish());
    };
    if (const std::optional<std::string> arrow_schema = write_arrow_schema(options_.fields, schema_))
      add_pair(kArrowSchemaKey, *arrow_schema);
    for (size_t i = 0; i < options_.metadata.size(); i += 2)
      add_pair(options_.metadata[i], options_.metadata[i + 1]);
    if (!pairs.empty()) metadata.list(5, Wire::Struct, pairs);
    std::string bytes = metadata.binary(6, writer_name()).list(7, Wire::Struct, orders_by_type).finish();
    const auto size = static_cast<uint32_t>(bytes.size());
    return bytes.append(reinterpret_cast<const char*>(&size), sizeof(size)).append(kFileMagic);
  }

  const WriteOptions& options_;
  const WrittenSchema schema_;
  uint64_t offset_ = kFileMagic.size();
  uint64_t row_count_ = 0;
  std::vector<std::string> row_groups_;
};

}  // namespace

}  // namespace parquet

std::unique_ptr<FileEncoder> make_parquet_encoder(const WriteOptions& options) {
  return std::make_unique<parquet::ParquetEncoder>(options);
}

}  // namespace thresher
