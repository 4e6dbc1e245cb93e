#include "formats/xlsx/zip_archive.h"

#include <zip.h>

#include <cstring>

#include "base/array.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "formats/corruption.h"

namespace thresher::xlsx {

namespace {

constexpr size_t kWindowBytes = 4 << 20;
constexpr size_t kInflatedBytes = 128 << 10;
/// A sheet of equal cells shrinks to a 30th, or to a 300th without their names. Deflate allows a 1,032nd.
constexpr uint64_t kMostExpansion = 500;
constexpr uint64_t kBytesAlwaysAllowed = 64 << 20;

}  // namespace

ZipArchive::ZipArchive(InputFilePtr file) : file_(std::move(file)) {
  const auto callback = [](void* self, void* data, zip_uint64_t size,
                           zip_source_cmd_t command) -> zip_int64_t {
    auto& archive = *static_cast<ZipArchive*>(self);
    try {
      return archive.serve(data, size, command);
    } catch (...) {
      archive.failure_ = std::current_exception();
      return -1;
    }
  };
  zip_source_t* source = zip_source_function_create(callback, this, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  archive_ = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive_ != nullptr) return;
  zip_source_free(source);
  raise("it is cut short, or is not a zip archive as a workbook is");
}

ZipArchive::~ZipArchive() { zip_discard(archive_); }

void ZipArchive::raise(const char* problem) const {
  if (failure_) std::rethrow_exception(failure_);
  throw Corruption(problem);
}

int64_t ZipArchive::serve(void* data, uint64_t size, int command) {
  switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_TELL: return static_cast<int64_t>(position_);
    case ZIP_SOURCE_STAT: {
      auto* stat = static_cast<zip_stat_t*>(data);
      zip_stat_init(stat);
      stat->size = file_->size();
      stat->valid = ZIP_STAT_SIZE;
      return sizeof(zip_stat_t);
    }
    case ZIP_SOURCE_SEEK: {
      const int64_t target = zip_source_seek_compute_offset(position_, file_->size(), data, size, nullptr);
      if (target < 0) return -1;
      position_ = target;
      return 0;
    }
    case ZIP_SOURCE_READ: {
      size = std::min(size, file_->size() - position_);
      if (position_ < window_start_ || position_ + size > window_start_ + window_.size()) {
        window_ = file_->read_text(position_, std::max(size, kWindowBytes));
        window_start_ = position_;
      }
      std::memcpy(data, window_.data() + (position_ - window_start_), size);
      position_ += size;
      return static_cast<int64_t>(size);
    }
    case ZIP_SOURCE_ERROR: {
      const zip_error_t error{.zip_err = ZIP_ER_READ};
      return zip_error_to_data(&error, data, size);
    }
    default: return 0;
  }
}

bool ZipArchive::has(const std::string& part) const {
  return zip_name_locate(archive_, part.c_str(), ZIP_FL_NOCASE) >= 0;
}

void ZipArchive::read(const std::string& part, const std::function<bool(std::string_view)>& consume) {
  zip_stat_t stated;
  if (zip_stat(archive_, part.c_str(), ZIP_FL_NOCASE, &stated) != 0)
    throw Corruption(fmt::format("it lacks the part {}", part));
  if (stated.size > kBytesAlwaysAllowed + kMostExpansion * std::min(stated.comp_size, file_->size())) {
    throw Corruption(fmt::format("its part {} expands to {} bytes, which is over {} times its size", part,
                                 stated.size, kMostExpansion));
  }
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> input(zip_fopen_index(archive_, stated.index, 0),
                                                                zip_fclose);
  if (!input) raise(zip_strerror(archive_));
  const Array<char> bytes(kInflatedBytes);
  for (uint64_t total = 0;;) {
    check_interrupt();
    const int64_t count = zip_fread(input.get(), bytes.data(), bytes.size());
    if (count < 0) raise(zip_file_strerror(input.get()));
    total += count;
    expect(total <= stated.size, "a part expands past the size that it states");
    if (!consume({bytes.data(), static_cast<size_t>(count)}) || count == 0) return;
  }
}

}  // namespace thresher::xlsx
