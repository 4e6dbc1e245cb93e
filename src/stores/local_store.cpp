#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "base/error.h"
#include "stores/store.h"

namespace thresher {

namespace {

void raise_if_failed(const std::error_code& error, std::string_view verb, const std::string& path) {
  if (error) fail(ErrorKind::IO, "Cannot {} '{}': {}", verb, path, error.message());
}

void sync_descriptor(const Descriptor& descriptor, const std::string& path) {
  // Some file systems cannot sync a folder, or anything.
  if (fsync(descriptor.get()) != 0 && errno != EINVAL && errno != ENOTSUP) fail_with_errno("write", path);
}

void sync_path(const std::string& path) {
  const Descriptor descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (descriptor) return sync_descriptor(descriptor, path);
  // One may write to a folder that one may not read.
  if (errno != EACCES) fail_with_errno("write", path);
}

void copy_permissions(const std::string& replaced, const Descriptor& descriptor) {
  struct stat old{};
  if (stat(replaced.c_str(), &old) != 0) return;
  mode_t mode = old.st_mode & (S_ISDIR(old.st_mode) ? ALLPERMS : ACCESSPERMS);
  // Only root may give a file away, and what one group was allowed must not go to another.
  if (fchown(descriptor.get(), old.st_uid, old.st_gid) != 0 && fchown(descriptor.get(), -1, old.st_gid) != 0)
    mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  constexpr const char* kAccessList = "system.posix_acl_access";
  std::string list(std::max<ssize_t>(getxattr(replaced.c_str(), kAccessList, nullptr, 0), 0), '\0');
  if (!list.empty() && getxattr(replaced.c_str(), kAccessList, list.data(), list.size()) > 0)
    fsetxattr(descriptor.get(), kAccessList, list.data(), list.size(), 0);
  fchmod(descriptor.get(), mode);
}

/// It has no name until it is whole, so that a process that is killed leaves nothing behind. Where the file
/// system cannot do that, it has a hidden one.
class LocalOutput final : public OutputFile {
 public:
  explicit LocalOutput(std::string path) : path_(std::move(path)) {
    struct stat old{};
    const bool exists = stat(path_.c_str(), &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || path_ == "/dev/stdout" || path_ == "/dev/stderr")) {
      descriptor_ = Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    } else if (!exists || access(path_.c_str(), W_OK) == 0) {
      open_beside(exists ? std::filesystem::canonical(path_) : std::filesystem::path(path_));
      if (exists && descriptor_) copy_permissions(path_, descriptor_);
    }
    if (!descriptor_) fail_with_errno("write", path_);
  }
  ~LocalOutput() override {
    if (has_hidden_name_) unlink(hidden_.c_str());
  }

  void write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const ssize_t count = ::write(descriptor_.get(), bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) fail_with_errno("write", path_);
      if (count > 0) bytes.remove_prefix(count);
      if (count > 0) size_ += count;
    }
    // The disk works while the query does, which leaves the final sync little to wait for.
    constexpr off_t kWritebackBytes = 8 << 20;
    if (target_.empty() || size_ - flushed_size_ < kWritebackBytes) return;
    sync_file_range(descriptor_.get(), flushed_size_, size_ - flushed_size_, SYNC_FILE_RANGE_WRITE);
    flushed_size_ = size_;
  }

  void commit() override {
    if (target_.empty()) return;
    sync_descriptor(descriptor_, path_);
    commit_unsynced();
    sync_path(std::filesystem::path(hidden_).parent_path());
  }

  void commit_unsynced() override {
    if (target_.empty()) return;
    const std::string unnamed = fmt::format("/proc/self/fd/{}", descriptor_.get());
    if (!has_hidden_name_ &&
        linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, hidden_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      fail_with_errno("write", path_);
    has_hidden_name_ = true;
    // A network file system may report a failed write only when a descriptor is closed.
    if (close(dup(descriptor_.get())) != 0 || rename(hidden_.c_str(), target_.c_str()) != 0)
      fail_with_errno("write", path_);
    has_hidden_name_ = false;
  }

 private:
  void open_beside(const std::filesystem::path& target) {
    const std::filesystem::path folder = target.has_parent_path() ? target.parent_path() : ".";
    target_ = target;
    hidden_ = folder / hidden_name();
    descriptor_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
    if (descriptor_) return;
    descriptor_ = Descriptor(open(hidden_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, DEFFILEMODE));
    has_hidden_name_ = static_cast<bool>(descriptor_);
  }

  std::string path_;
  /// Empty for a device or a pipe, which is written in place.
  std::string target_;
  std::string hidden_;
  bool has_hidden_name_ = false;
  Descriptor descriptor_;
  off_t size_ = 0;
  off_t flushed_size_ = 0;
};

class LocalStore final : public Store {
 public:
  bool is_remote() const override { return false; }

  FileEntry look_up(const std::string& path) override {
    using enum FileEntry::Kind;
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return {path, Missing};
    const bool is_pipe = S_ISFIFO(status.st_mode) || (path == "/dev/stdin" && !S_ISREG(status.st_mode));
    return {path, S_ISDIR(status.st_mode) ? Folder : is_pipe ? Pipe : File};
  }

  std::vector<FileEntry> list(const std::string& folder, bool recursive) override {
    std::vector<FileEntry> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator next(folder.empty() ? "." : folder, error);
         !error && next != end(next); next.increment(error)) {
      std::error_code dangling;
      const FileEntry entry{join_path(folder, next->path().filename().native()),
                            next->is_directory(dangling) ? FileEntry::Kind::Folder : FileEntry::Kind::File};
      entries.push_back(entry);
      if (recursive && entry.kind == FileEntry::Kind::Folder)
        std::ranges::move(list(entry.path, true), std::back_inserter(entries));
    }
    if (error != std::errc::no_such_file_or_directory && error != std::errc::not_a_directory)
      raise_if_failed(error, "list", folder);
    return entries;
  }

  InputFilePtr open(const FileEntry& file) override { return open_local_file(file.path); }
  std::unique_ptr<OutputFile> create(const std::string& path) override {
    return std::make_unique<LocalOutput>(path);
  }

  bool put_if_absent(const std::string& path, std::string_view bytes) override {
    const std::string folder = std::filesystem::path(path).parent_path();
    const std::string hidden = join_path(folder, hidden_name());
    make_folder(folder);
    LocalOutput file(hidden);
    file.write(bytes);
    file.commit();
    const int problem = link(hidden.c_str(), path.c_str()) == 0 ? 0 : errno;
    // A network file system may report a failure although it has made the link.
    struct stat status{};
    const bool is_linked = problem == 0 || (stat(hidden.c_str(), &status) == 0 && status.st_nlink > 1);
    unlink(hidden.c_str());
    if (!is_linked && problem != EEXIST) raise_if_failed({problem, std::generic_category()}, "write", path);
    // The folder may be new too.
    sync(folder);
    sync(std::filesystem::path(folder).parent_path());
    return is_linked;
  }

  void make_folder(const std::string& path) override {
    std::error_code error;
    std::filesystem::create_directories(path, error);
    raise_if_failed(error, "make the folder", path);
  }

  void move(const std::string& from, const std::string& to) override {
    if (rename(from.c_str(), to.c_str()) != 0) fail_with_errno("write", to);
  }

  void sync(const std::string& path) override { sync_path(path.empty() ? "." : path); }

  void inherit_permissions(const std::string& path, const std::string& replaced) override {
    const FileEntry::Kind kind = look_up(replaced).kind;
    if (kind != FileEntry::Kind::Missing && kind == look_up(path).kind)
      copy_permissions(replaced, Descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC)));
  }

  /// Beside it, unless it is a link, a mount point or the working directory, which must stay what they are.
  std::string staging_place(const std::string& folder) override {
    const std::filesystem::path path(folder);
    std::string parent = path.has_parent_path() ? path.parent_path() : ".";
    struct stat own{}, above{};
    if (lstat(folder.c_str(), &own) != 0) return parent;
    std::error_code ignored;
    const bool is_movable = S_ISDIR(own.st_mode) && path.filename() != "." && path.filename() != ".." &&
                            stat(parent.c_str(), &above) == 0 && own.st_dev == above.st_dev &&
                            access(parent.c_str(), W_OK) == 0 &&
                            !std::filesystem::equivalent(path, ".", ignored);
    if (!is_movable) return folder;
    return parent;
  }

  bool exchange_folders(const std::string& from, const std::string& to) override {
    struct stat old{};
    if (lstat(to.c_str(), &old) != 0) return rename(from.c_str(), to.c_str()) == 0;
    return S_ISDIR(old.st_mode) &&
           renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0;
  }

  void remove(const FileEntry& entry) override {
    std::error_code error;
    std::filesystem::remove_all(entry.path, error);
    raise_if_failed(error, "remove", entry.path);
  }
};

}  // namespace

std::shared_ptr<Store> local_store() { return std::make_shared<LocalStore>(); }

}  // namespace thresher
