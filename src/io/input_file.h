#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace thresher {

/// A file that is open for reading at any offset, by any thread. Failures raise IO errors that name it.
class InputFile {
 public:
  explicit InputFile(std::string path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& path() const { return path_; }
  /// When it was opened.
  uint64_t size() const { return size_; }
  /// Reads exactly `bytes`.
  void read(uint64_t offset, size_t bytes, void* out) const;

 private:
  std::string path_;
  int descriptor_;
  uint64_t size_ = 0;
};

}  // namespace thresher
