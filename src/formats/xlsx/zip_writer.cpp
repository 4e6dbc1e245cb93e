#include "formats/xlsx/zip_writer.h"

#include <zlib.h>

#include "base/error.h"

namespace thresher::xlsx {

namespace {

/// An empty block that is marked as the last.
constexpr std::string_view kDeflateEnd{"\x03\x00", 2};
constexpr uint16_t kZipVersion = 20;

/// The integers, little-endian and each as wide as its type.
template <typename... Integers>
std::string packed(Integers... integers) {
  std::string bytes;
  (bytes.append(reinterpret_cast<const char*>(&integers), sizeof(integers)), ...);
  return bytes;
}

}  // namespace

DeflatedPiece::DeflatedPiece(std::string_view text)
    : size(text.size()), checksum(crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size())) {
  // Level 6 takes four times as long, for a file that is a fifth smaller.
  constexpr int kLevel = 1;
  constexpr size_t kFlushBytes = 16;
  z_stream stream{};
  if (deflateInit2(&stream, kLevel, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, deflateEnd);
  bytes.resize(deflateBound(&stream, text.size()) + kFlushBytes);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
  stream.avail_in = text.size();
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = bytes.size();
  deflate(&stream, Z_SYNC_FLUSH);
  bytes.resize(stream.total_out);
  bytes.shrink_to_fit();
}

void ZipWriter::write(std::string_view bytes, OutputFile& file) {
  file.write(bytes);
  position_ += bytes.size();
}

std::string ZipWriter::description() const {
  constexpr uint16_t kSizesFollowData = 1 << 3;
  constexpr uint16_t kFirstDayOf1980 = 0x21;
  return packed(kZipVersion, kSizesFollowData, uint16_t{Z_DEFLATED}, uint16_t{0}, kFirstDayOf1980, checksum_,
                static_cast<uint32_t>(stored_size_), static_cast<uint32_t>(size_),
                static_cast<uint16_t>(name_.size()), uint16_t{0});
}

void ZipWriter::start_part(std::string name, OutputFile& file) {
  name_ = std::move(name);
  start_ = position_;
  size_ = stored_size_ = checksum_ = 0;
  write("PK\3\4" + description() + name_, file);
}

void ZipWriter::append(const DeflatedPiece& piece, OutputFile& file) {
  checksum_ = crc32_combine(checksum_, piece.checksum, static_cast<z_off_t>(piece.size));
  size_ += piece.size;
  stored_size_ += piece.bytes.size();
  if (size_ >= UINT32_MAX) fail(ErrorKind::OutOfRange, "A sheet cannot have 4 GiB of XML. Write fewer cells");
  write(piece.bytes, file);
}

void ZipWriter::end_part(OutputFile& file) {
  write(kDeflateEnd, file);
  stored_size_ += kDeflateEnd.size();
  write("PK\7\10" + packed(checksum_, static_cast<uint32_t>(stored_size_), static_cast<uint32_t>(size_)),
        file);
  // The zeros are the size of a comment, the disk, and two kinds of attributes.
  directory_ += "PK\1\2" + packed(kZipVersion) + description() +
                packed(uint16_t{0}, uint16_t{0}, uint16_t{0}, uint32_t{0}, static_cast<uint32_t>(start_)) +
                name_;
  ++part_count_;
}

void ZipWriter::finish(OutputFile& file) {
  file.write(directory_ + "PK\5\6" +
             packed(uint16_t{0}, uint16_t{0}, part_count_, part_count_,
                    static_cast<uint32_t>(directory_.size()), static_cast<uint32_t>(position_), uint16_t{0}));
}

}  // namespace thresher::xlsx
