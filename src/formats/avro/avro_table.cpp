#include "formats/avro/avro_table.h"

#include <libdeflate.h>

#include "base/error.h"
#include "base/interrupt.h"
#include "formats/avro/avro_column.h"
#include "formats/codecs/block_decompressor.h"
#include "formats/codecs/stream_decompressor.h"
#include "kernels/utf8.h"

namespace thresher::avro {

namespace {

constexpr size_t kSyncBytes = 16;
/// Writers make blocks of 16 KB to a few megabytes.
constexpr size_t kLargestBlock = 1 << 30;
constexpr size_t kMorselBytes = 256 << 10;

template <typename Action>
auto naming_file(const InputFile& file, const Action& action) {
  try {
    return action();
  } catch (const Corruption& problem) {
    fail(ErrorKind::IO, "Cannot read '{}': {}", file.path(), problem.what());
  }
}

/// Calls `decode` with ever larger buffers, until it returns how much of one it has filled.
template <typename Decode>
std::pair<Buffer, size_t> decode_growing(size_t input_size, const Decode& decode) {
  for (size_t room = 8 * input_size + 64;; room *= 4) {
    const Buffer output(std::min(room, kLargestBlock));
    if (const std::optional<size_t> size =
            decode(std::span(output.data<char>(), std::min(room, kLargestBlock))))
      return {output, *size};
    expect(room < kLargestBlock, "a block expands to over 1 GiB");
  }
}

std::pair<Buffer, size_t> decompress_block(std::string_view codec, Bytes input) {
  if (codec == "snappy") {
    expect(input.size() > sizeof(uint32_t), "a block is too short");
    const size_t size = ByteCursor(input).varint();
    expect(size <= kLargestBlock, "a block expands to over 1 GiB");
    const Buffer output =
        BlockDecompressor().decompress(BlockCodec::Snappy, input.first(input.size() - 4), size);
    expect(libdeflate_crc32(0, output.data(), size) ==
               __builtin_bswap32(load_unaligned<uint32_t>(&input.last(4)[0])),
           "a block's checksum is wrong");
    return {output, size};
  }
  return decode_growing(input.size(), [&](std::span<char> output) -> std::optional<size_t> {
    if (codec == "zstandard") {
      const auto [read, written, is_at_end] = StreamDecompressor::zstd()->step(text_of(input), output);
      expect(is_at_end ? read == input.size() : written == output.size(), "a block is not one whole frame");
      return is_at_end ? std::optional(written) : std::nullopt;
    }
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> state(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!state) throw std::bad_alloc();
    size_t size = 0;
    const libdeflate_result result = libdeflate_deflate_decompress(state.get(), input.data(), input.size(),
                                                                   output.data(), output.size(), &size);
    expect(result != LIBDEFLATE_BAD_DATA, "a block cannot be inflated");
    return result == LIBDEFLATE_SUCCESS ? std::optional(size) : std::nullopt;
  });
}

struct Block {
  uint64_t rows;
  Bytes bytes;
};

Block take_block(ByteCursor& input, std::string_view sync) {
  const auto rows = static_cast<uint64_t>(input.zigzag());
  const Bytes bytes = input.take(input.zigzag());
  expect(text_of(input.take(kSyncBytes)) == sync, "a block does not end with the file's marker");
  return {rows, bytes};
}

class AvroTable final : public SingleSplitTable {
 public:
  explicit AvroTable(InputFilePtr file) : file_(std::move(file)) {
    const uint64_t start = read_header();
    codec_ = metadata.contains("avro.codec") ? metadata["avro.codec"] : "null";
    expect(is_valid_utf8(codec_) && is_valid_utf8(metadata["avro.schema"]), kNotUtf8);
    if (codec_ != "null" && codec_ != "deflate" && codec_ != "snappy" && codec_ != "zstandard")
      fail(ErrorKind::NotImplemented, "Not supported: the codec {:?} of '{}'", codec_, file_->path());
    AvroType root = parse_schema(metadata["avro.schema"]);
    const bool is_record = root.encoding == AvroType::Encoding::Record;
    fields_ = is_record ? std::vector(root.type.children().begin(), root.type.children().end())
                        : std::vector<Field>{{"value", root.type}};
    types_ = is_record ? std::move(root.children) : std::vector{root};
    find_morsels(start);
  }

  std::string name() const override { return file_->path(); }
  const std::vector<Field>& fields() const override { return fields_; }
  size_t morsel_count() const override { return morsels_.size(); }
  uint64_t morsel_rows(size_t morsel) const override { return morsels_[morsel].rows; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> columns) const override {
    return std::make_unique<Reader>(*this, columns);
  }

  std::map<std::string, std::string> metadata;

 private:
  /// Some blocks that follow one another.
  struct Morsel {
    ByteRange bytes;
    uint64_t rows = 0;
  };

  class Reader final : public MorselReader {
   public:
    Reader(const AvroTable& table, std::span<const size_t> fields)
        : table_(table), fields_(fields.begin(), fields.end()) {}
    void open(size_t morsel) override {
      columns_.clear();
      morsel_ = morsel;
    }
    void read(size_t slot, uint64_t first_row, size_t count, Rows /*wanted*/, Vector& out) override {
      if (columns_.empty())
        columns_ =
            naming_file(*table_.file_, [&] { return table_.decode(table_.morsels_[morsel_], fields_); });
      out = columns_[slot].window(first_row, count);
    }

   private:
    const AvroTable& table_;
    const std::vector<size_t> fields_;
    size_t morsel_ = 0;
    std::vector<Vector> columns_;
  };

  /// Returns where the first block starts.
  uint64_t read_header() {
    for (size_t size = 64 << 10;; size *= 8) {
      const std::string head = file_->read_text(0, size);
      expect(head.starts_with("Obj\1"), "it is not an Avro file");
      try {
        ByteCursor input(bytes_in(head).subspan(4));
        while (const int64_t count = input.zigzag()) {
          if (count < 0) input.zigzag();
          for (int64_t i = 0; i != count; i += count < 0 ? -1 : 1) {
            const std::string key(text_of(input.take(input.zigzag())));
            metadata[key] = text_of(input.take(input.zigzag()));
          }
        }
        sync_ = text_of(input.take(kSyncBytes));
        return head.size() - input.rest().size();
      } catch (const EndOfBytes&) {
        if (head.size() < size || size > kLargestBlock / 8) throw;
      }
    }
  }

  void find_morsels(uint64_t offset) {
    constexpr size_t kBlockHeaderBytes = 20;
    // A request for each block's header would take far longer than the bytes between them.
    const size_t window_size = file_->is_remote() ? 8 << 20 : 4 << 10;
    std::string window;
    for (uint64_t window_start = offset; offset < file_->size();) {
      poll_interrupt();
      if (std::min(offset + kBlockHeaderBytes, file_->size()) > window_start + window.size())
        window = file_->read_text(window_start = offset, window_size);
      ByteCursor header(bytes_in(window).subspan(offset - window_start));
      const auto rows = static_cast<uint64_t>(header.zigzag());
      const auto size = static_cast<uint64_t>(header.zigzag());
      expect(rows <= kLargestBlock && size <= kLargestBlock, "a block's size is out of range");
      if (morsels_.empty() || offset - morsels_.back().bytes.begin >= kMorselBytes)
        morsels_.push_back({{offset}});
      offset = window_start + window.size() - header.rest().size() + size + kSyncBytes;
      expect(offset <= file_->size(), "it is cut short");
      morsels_.back().bytes.end = offset;
      morsels_.back().rows += rows;
    }
  }

  std::vector<Vector> decode(const Morsel& morsel, std::span<const size_t> fields) const {
    const size_t size = morsel.bytes.end - morsel.bytes.begin;
    std::vector<Buffer> buffers = {Buffer(size)};
    file_->read(morsel.bytes.begin, size, buffers[0].data());
    std::vector<std::unique_ptr<AvroColumn>> columns(types_.size());
    for (const size_t field : fields) columns[field] = std::make_unique<AvroColumn>(types_[field]);
    uint64_t row_count = 0;
    for (ByteCursor blocks({buffers[0].data<uint8_t>(), size}); !blocks.rest().empty();) {
      auto [rows, bytes] = take_block(blocks, sync_);
      expect((row_count += rows) <= morsel.rows, "it has changed");
      if (codec_ != "null") {
        const auto [plain, plain_size] = decompress_block(codec_, bytes);
        bytes = {buffers.emplace_back(plain).data<uint8_t>(), plain_size};
      }
      ByteCursor input(bytes);
      for (uint64_t row = 0; row < rows; ++row) {
        poll_interrupt();
        for (size_t i = 0; i < types_.size(); ++i)
          columns[i] ? columns[i]->decode(input) : skip_value(types_[i], input);
      }
      expect(input.rest().empty(), "a block has bytes after its last record");
    }
    expect(row_count == morsel.rows, "it has changed");
    std::vector<Vector> vectors;
    for (const size_t field : fields) vectors.push_back(columns[field]->finish(buffers));
    return vectors;
  }

  const InputFilePtr file_;
  std::string codec_;
  std::string sync_;
  std::vector<Field> fields_;
  std::vector<AvroType> types_;
  std::vector<Morsel> morsels_;
};

}  // namespace

}  // namespace thresher::avro

namespace thresher {

AvroFile open_avro(const InputFilePtr& file) {
  const auto table = avro::naming_file(*file, [&] { return std::make_shared<avro::AvroTable>(file); });
  return {table, std::move(table->metadata)};
}

}  // namespace thresher
