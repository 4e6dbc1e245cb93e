#include "base/spill_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <filesystem>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/fault_injection.h"
#include "base/memory_size.h"

namespace thresher {

namespace {

constexpr size_t kSmallestSlot = 4096;
/// Closing a file takes about a tenth of a second for each GB, which a cancelled query must not wait for.
constexpr uint64_t kLargestQuickClose = uint64_t{256} << 20;

/// Repeats a `pread` or a `pwrite` of the bytes from `done` on. Returns 0 or the error's number.
template <typename Transfer>
int transfer_all(size_t size, Transfer transfer) {
  for (size_t done = 0; done < size;) {
    const ssize_t count = TEMP_FAILURE_RETRY(transfer(done));
    if (count <= 0) return count < 0 ? errno : EIO;
    done += static_cast<size_t>(count);
  }
  return 0;
}

[[noreturn]] void fail_in(const std::string& directory, std::string_view action, int error) {
  fail(ErrorKind::IO,
       "Could not {} a spill file in \"{}\": {}. Set temp_directory to a writable directory with free space, "
       "or raise memory_limit",
       action, directory, std::generic_category().message(error));
}

}  // namespace

void SpillDirectory::configure(std::optional<std::string> path, size_t most_bytes) {
  const std::lock_guard lock(mutex_);
  path_ = std::move(path);
  most_bytes_ = most_bytes;
}

bool SpillDirectory::allows_spilling() const {
  const std::lock_guard lock(mutex_);
  return path_ != "";
}

size_t SpillDirectory::used() const {
  const std::lock_guard lock(mutex_);
  return used_;
}

std::string SpillDirectory::path() const {
  const std::lock_guard lock(mutex_);
  if (path_) return *path_;
  std::error_code error;
  std::string system = std::filesystem::temp_directory_path(error);
  if (error) fail_in("$TMPDIR", "create", error.value());
  return system;
}

void SpillDirectory::reserve(size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (used_ + bytes > most_bytes_) {
    fail(ErrorKind::OutOfMemory,
         "Spill files would take more than {}. Raise max_temp_directory_size or memory_limit",
         memory_size_text(most_bytes_));
  }
  used_ += bytes;
}

void SpillDirectory::release(size_t bytes) {
  const std::lock_guard lock(mutex_);
  used_ -= bytes;
}

void SpillFile::open() {
  directory_path_ = directory_->path();
  std::error_code error;
  std::filesystem::create_directories(directory_path_, error);
  if (error) fail_in(directory_path_, "create", error.value());
  // Not O_TMPFILE, which the file systems of many containers refuse.
  std::string name = directory_path_ + "/thresher-spill-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) fail_in(directory_path_, "create", errno);
  unlink(name.c_str());
}

void SpillFile::close() {
  const int descriptor = std::exchange(descriptor_, -1);
  const uint64_t size = std::exchange(size_, 0);
  directory_->release(size);
  free_slots_ = {};
  try {
    if (size > kLargestQuickClose) return std::thread(::close, descriptor).detach();
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread can close it too.
  }
  ::close(descriptor);
}

SpillFile::Slot SpillFile::allocate(size_t size) {
  const size_t capacity = std::bit_ceil(std::max(size, kSmallestSlot));
  const std::lock_guard lock(mutex_);
  Slot slot{size_, capacity};
  if (auto& reusable = free_slots_[std::countr_zero(capacity)]; !reusable.empty()) {
    slot.offset = reusable.back();
    reusable.pop_back();
  } else {
    directory_->reserve(capacity);
    try {
      if (descriptor_ < 0) open();
    } catch (...) {
      directory_->release(capacity);
      throw;
    }
    size_ += capacity;
  }
  ++slots_in_use_;
  return slot;
}

SpillFile::Slot SpillFile::write(const std::byte* data, size_t size) {
  const Slot slot = allocate(size);
  const int error = is_injected(Fault::SpillWrite) ? ENOSPC : transfer_all(size, [&](size_t done) {
    return pwrite(descriptor_, data + done, size - done, static_cast<off_t>(slot.offset + done));
  });
  if (error == 0) return slot;
  const std::string directory = directory_path_;
  erase(slot);
  fail_in(directory, "write", error);
}

void SpillFile::read(uint64_t offset, size_t size, std::byte* out) const {
  const int error = is_injected(Fault::SpillRead) ? EIO : transfer_all(size, [&](size_t done) {
    return pread(descriptor_, out + done, size - done, static_cast<off_t>(offset + done));
  });
  if (error != 0) fail_in(directory_path_, "read", error);
}

void SpillFile::erase(Slot slot) {
  const std::lock_guard lock(mutex_);
  if (--slots_in_use_ == 0) return close();
  free_slots_[std::countr_zero(slot.capacity)].push_back(slot.offset);
}

std::shared_ptr<SpillFile> SpillFiles::for_this_thread() {
  static std::atomic<size_t> threads{0};
  thread_local const size_t number = threads++;
  const std::lock_guard lock(mutex_);
  std::shared_ptr<SpillFile>& file = files_[number % files_.size()];
  if (!file) file = std::make_shared<SpillFile>(directory_);
  return file;
}

SpilledBytes::~SpilledBytes() {
  for (const SpillFile::Slot slot : slots_) file_->erase(slot);
}

void SpilledBytes::append(const void* data, size_t size) {
  size_ += size;
  unwritten_.reserve(SpillFile::kLargestSlot);
  for (const auto* next = static_cast<const std::byte*>(data); size > 0;) {
    const size_t count = std::min(size, SpillFile::kLargestSlot - unwritten_.size());
    unwritten_.insert(unwritten_.end(), next, next + count);
    next += count;
    size -= count;
    if (unwritten_.size() < SpillFile::kLargestSlot) continue;
    slots_.push_back(file_->write(unwritten_.data(), unwritten_.size()));
    unwritten_.clear();
  }
}

void SpilledBytes::flush() {
  const std::vector<std::byte> rest = std::exchange(unwritten_, {});
  if (!rest.empty()) slots_.push_back(file_->write(rest.data(), rest.size()));
}

void SpilledBytes::read(uint64_t position, size_t size, std::byte* out) const {
  for (size_t done = 0; done < size;) {
    const uint64_t within = (position + done) % SpillFile::kLargestSlot;
    const size_t count = std::min<size_t>(size - done, SpillFile::kLargestSlot - within);
    file_->read(slots_[(position + done) / SpillFile::kLargestSlot].offset + within, count, out + done);
    done += count;
  }
}

}  // namespace thresher
