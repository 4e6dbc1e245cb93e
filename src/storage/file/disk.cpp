#include "storage/file/disk.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/error.h"
#include "stores/store.h"

namespace thresher::file {

namespace {

class LocalDisk final : public Disk {
 public:
  LocalDisk(const std::string& path, bool is_read_only)
      : path_(path),
        // Without O_NONBLOCK, opening a pipe would wait for its writer.
        descriptor_(::open(path.c_str(),
                           (is_read_only ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC | O_NONBLOCK, 0666)) {
    if (!descriptor_) fail_with_errno("open the database", path_);
    if (!S_ISREG(status().st_mode))
      fail(ErrorKind::IO, "Cannot open the database '{}': it is not a regular file", path_);
  }

  const std::string& path() const override { return path_; }
  uint64_t size() const override { return status().st_size; }

  size_t read(uint64_t offset, size_t bytes, void* out) const override {
    size_t done = 0;
    while (done < bytes) {
      const ssize_t count = ::pread(descriptor_.get(), static_cast<char*>(out) + done, bytes - done,
                                    signed_offset(offset + done));
      if (count == 0) break;
      if (count < 0 && errno != EINTR) fail_with_errno("read", path_);
      done += std::max<ssize_t>(count, 0);
    }
    return done;
  }

  void write(uint64_t offset, std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), signed_offset(offset));
      if (count < 0 && errno != EINTR) fail_with_errno("write", path_);
      bytes.remove_prefix(std::max<ssize_t>(count, 0));
      offset += std::max<ssize_t>(count, 0);
      unflushed_ += std::max<ssize_t>(count, 0);
    }
    // The device then works while the rest of a large commit is compressed. Errors show in `sync`.
    constexpr uint64_t kBytesPerFlush = uint64_t{16} << 20;
    if (unflushed_ >= kBytesPerFlush && unflushed_.exchange(0) >= kBytesPerFlush)
      ::sync_file_range(descriptor_.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void truncate(uint64_t size) override {
    if (::ftruncate(descriptor_.get(), signed_offset(size)) != 0) fail_with_errno("shorten", path_);
  }

  void punch(Extent extent) override {
    ::fallocate(descriptor_.get(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, signed_offset(extent.offset),
                signed_offset(extent.size));
  }

  void sync() override {
    unflushed_ = 0;
    if (::fdatasync(descriptor_.get()) != 0) fail_with_errno("sync", path_);
  }

  void sync_name() override { local_store()->sync(std::filesystem::canonical(path_).parent_path()); }

  bool try_lock(uint64_t offset, Lock lock) override {
    if (::getpid() != owner_) {
      fail(ErrorKind::IO, "The database '{}' was opened before this process was forked. Connect to it again",
           path_);
    }
    if (lock == Lock::Exclusive && status().st_nlink == 0)
      fail(ErrorKind::IO, "Cannot write to '{}': it has been deleted or replaced since it was opened", path_);
    flock request = lock_of({offset, 1}, lock == Lock::Shared ? F_RDLCK : F_WRLCK);
    if (::fcntl(descriptor_.get(), F_OFD_SETLK, &request) == 0) return true;
    if (errno != EAGAIN && errno != EACCES) fail_with_errno("lock", path_);
    return false;
  }

  void unlock(uint64_t offset) noexcept override {
    // A forked process shares its parent's locks, which are not its to end.
    flock request = lock_of({offset, 1}, F_UNLCK);
    if (::getpid() == owner_) ::fcntl(descriptor_.get(), F_OFD_SETLK, &request);
  }

  std::optional<uint64_t> find_lock(Extent range) const override {
    if (::getpid() != owner_) fail(ErrorKind::IO, "The locks on '{}' are those of another process", path_);
    flock request = lock_of(range, F_WRLCK);
    if (::fcntl(descriptor_.get(), F_OFD_GETLK, &request) != 0) fail_with_errno("test the locks on", path_);
    if (request.l_type == F_UNLCK) return std::nullopt;
    return std::max<uint64_t>(request.l_start, range.offset);
  }

 private:
  static off_t signed_offset(uint64_t offset) { return static_cast<off_t>(offset); }

  static flock lock_of(Extent range, short type) {
    return {.l_type = type,
            .l_whence = SEEK_SET,
            .l_start = signed_offset(range.offset),
            .l_len = signed_offset(range.size)};
  }

  struct stat status() const {
    struct stat status{};
    if (::fstat(descriptor_.get(), &status) != 0) fail_with_errno("examine", path_);
    return status;
  }

  const std::string path_;
  const Descriptor descriptor_;
  const pid_t owner_ = ::getpid();
  std::atomic<uint64_t> unflushed_{0};
};

class RemoteDisk final : public Disk {
 public:
  explicit RemoteDisk(InputFilePtr file) : file_(std::move(file)) {}

  const std::string& path() const override { return file_->path(); }
  bool is_remote() const override { return true; }
  uint64_t size() const override { return file_->size(); }

  size_t read(uint64_t offset, size_t bytes, void* out) const override {
    bytes = std::min<uint64_t>(bytes, size() - std::min(offset, size()));
    if (bytes > 0) file_->read(offset, bytes, out);
    return bytes;
  }

  void write(uint64_t /*offset*/, std::string_view /*bytes*/) override { refuse(); }
  void truncate(uint64_t /*size*/) override { refuse(); }
  void punch(Extent /*extent*/) override { refuse(); }
  void sync() override {}
  void sync_name() override {}

  bool try_lock(uint64_t /*offset*/, Lock /*lock*/) override { return true; }
  void unlock(uint64_t /*offset*/) noexcept override {}
  std::optional<uint64_t> find_lock(Extent /*range*/) const override { return std::nullopt; }

 private:
  [[noreturn]] void refuse() const {
    fail(ErrorKind::Internal, "the remote database '{}' is written", path());
  }

  const InputFilePtr file_;
};

}  // namespace

DiskPtr open_local_disk(const std::string& path, bool is_read_only) {
  return std::make_shared<LocalDisk>(path, is_read_only);
}

DiskPtr open_remote_disk(InputFilePtr file) { return std::make_shared<RemoteDisk>(std::move(file)); }

}  // namespace thresher::file
