#include "io/files/file_encoder.h"

#include <arrow/util/compression.h>

#include "io/arrow/library.h"

namespace thresher {

Compressor::Compressor(const WriteOptions& options) {
  if (options.compression.empty()) return;
  // Arrow's own default for gzip is its slowest level.
  constexpr int kGzipLevel = 6;
  const std::string action = "compress with " + options.compression;
  const auto kind = checked(arrow::util::Codec::GetCompressionType(options.compression), action);
  const int usual = kind == arrow::Compression::GZIP ? kGzipLevel : arrow::util::kUseDefaultCompressionLevel;
  codec_ = checked(arrow::util::Codec::Create(kind, options.compression_level.value_or(usual)), action);
}

std::string_view Compressor::compress(std::string_view bytes) {
  if (!codec_) return bytes;
  const auto* input = reinterpret_cast<const uint8_t*>(bytes.empty() ? "" : bytes.data());
  const int64_t room = codec_->MaxCompressedLen(std::ssize(bytes), input);
  const int64_t size =
      checked(codec_->Compress(std::ssize(bytes), input, room, compressed_.reuse<uint8_t>(room)), "compress");
  return {compressed_.data<char>(), static_cast<size_t>(size)};
}

FileEncoder::Append append_text(std::string_view text, std::shared_ptr<const void> owner,
                                const WriteOptions& options) {
  if (!options.compression.empty()) {
    const auto compressor = std::make_shared<Compressor>(options);
    text = compressor->compress(text);
    owner = compressor;
  }
  return [text, owner = std::move(owner)](OutputFile& file) { file.write(text); };
}

}  // namespace thresher
