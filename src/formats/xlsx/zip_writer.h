#pragma once

#include "stores/store.h"

namespace thresher::xlsx {

/// Bytes that are deflated apart from those around them, so that many threads can compress one part.
struct DeflatedPiece {
  explicit DeflatedPiece(std::string_view text);

  std::string bytes;
  uint64_t size;
  uint32_t checksum;
};

/// Writes a zip archive from front to back, as a store needs. libzip goes back to each header.
class ZipWriter {
 public:
  void start_part(std::string name, OutputFile& file);
  /// Raises OutOfRange once a part has 4 GiB.
  void append(const DeflatedPiece& piece, OutputFile& file);
  void end_part(OutputFile& file);
  void finish(OutputFile& file);

 private:
  void write(std::string_view bytes, OutputFile& file);
  /// The fields that a part's two headers share.
  std::string description() const;

  uint64_t position_ = 0;
  std::string directory_;
  uint16_t part_count_ = 0;

  // The open part.
  std::string name_;
  uint64_t start_ = 0;
  uint64_t size_ = 0;
  uint64_t stored_size_ = 0;
  uint32_t checksum_ = 0;
};

}  // namespace thresher::xlsx
