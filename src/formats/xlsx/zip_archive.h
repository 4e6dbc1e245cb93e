#pragma once

#include <exception>
#include <functional>
#include <string_view>

#include "stores/input_file.h"

struct zip;

namespace thresher::xlsx {

/// The parts of a workbook. For one thread. Raises `Corruption` for damage.
class ZipArchive {
 public:
  explicit ZipArchive(InputFilePtr file);
  ~ZipArchive();
  ZipArchive(const ZipArchive&) = delete;
  ZipArchive& operator=(const ZipArchive&) = delete;

  bool has(const std::string& part) const;
  /// Hands the part's bytes to `consume` in order, and then nothing, unless it returns false first.
  void read(const std::string& part, const std::function<bool(std::string_view)>& consume);

 private:
  /// Answers one of libzip's commands to a source.
  int64_t serve(void* data, uint64_t size, int command);
  [[noreturn]] void raise(const char* problem) const;

  InputFilePtr file_;
  uint64_t position_ = 0;
  /// libzip reads a few kilobytes at a time, each of which would be a request to a store.
  std::string window_;
  uint64_t window_start_ = 0;
  /// What reading the file has raised, which cannot pass through libzip.
  std::exception_ptr failure_;
  zip* archive_ = nullptr;
};

}  // namespace thresher::xlsx
