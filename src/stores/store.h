#pragma once

#include <optional>
#include <string_view>

#include "stores/input_file.h"

namespace thresher {

struct FileEntry {
  enum class Kind : uint8_t { Missing, File, Folder, Pipe };

  std::string path;
  Kind kind = Kind::Missing;
  // The rest is known only for a remote file.
  uint64_t size = 0;
  /// Tells these contents from any that replace them, such as an ETag. Empty if the server gives none.
  std::string version;
  /// Whether its server sends it only whole.
  bool lacks_ranges = false;

  std::string_view name() const { return std::string_view(path).substr(path.rfind('/') + 1); }
  bool operator==(const FileEntry&) const = default;
  void serialize(auto& archive) { archive(path, kind, size, version, lacks_ranges); }
};

/// A file that appears when it is committed, in place of any other, and otherwise not at all.
class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual void write(std::string_view bytes) = 0;
  /// Once it returns, the file survives a crash of the machine.
  virtual void commit() = 0;
  /// The same without that promise, for one of many files that `Store::sync` will be given.
  virtual void commit_unsynced() { commit(); }
};

/// Bytes by name: the local file system, a bucket or a web server. Thread-safe. Failures raise IO errors that
/// name the path.
class Store {
 public:
  virtual ~Store() = default;

  virtual bool is_remote() const = 0;
  virtual FileEntry look_up(const std::string& path) = 0;
  /// A remote file as this process last saw it, which takes no request and may be out of date.
  virtual std::optional<FileEntry> recall(const std::string& /*path*/) { return std::nullopt; }
  /// The entries of a folder, in no order. Empty if there is no such folder. A remote folder's path has no
  /// slash at its end, unless its name is empty.
  virtual std::vector<FileEntry> list(const std::string& folder, bool recursive) = 0;
  /// Reading a remote file raises once it is no longer the version that the entry names.
  virtual InputFilePtr open(const FileEntry& file) = 0;

  virtual std::unique_ptr<OutputFile> create(const std::string& path) = 0;
  /// Makes a file appear, durably and in one step, unless there is one of that name. Returns whether it did.
  /// No other writer may have the same bytes.
  virtual bool put_if_absent(const std::string& path, std::string_view bytes);
  /// Makes the folders above it too.
  virtual void make_folder(const std::string& path) = 0;
  /// Renames a file, replacing any file at `to`.
  virtual void move(const std::string& from, const std::string& to) = 0;
  /// Makes a file's bytes, or a folder's names, survive a crash of the machine.
  virtual void sync(const std::string& /*path*/) {}
  /// Gives a file or a folder the permissions and, where allowed, the owner of the one that it is to replace,
  /// if there is one.
  virtual void inherit_permissions(const std::string& /*path*/, const std::string& /*replaced*/) {}
  /// The folder in which to prepare what is to replace this one.
  virtual std::string staging_place(const std::string& folder) { return folder; }
  /// Puts one folder in the place of another in one step, and the old one, if any, in the place of the first.
  /// Returns false if that cannot be done here.
  virtual bool exchange_folders(const std::string& /*from*/, const std::string& /*to*/) { return false; }
  /// Removes a file, or a folder with all that is in it.
  virtual void remove(const FileEntry& entry) = 0;
};

std::shared_ptr<Store> local_store();

/// The scheme of a path that is a URL, and otherwise empty.
std::string_view scheme_of(std::string_view path);
/// An empty `folder` is the working directory.
std::string join_path(std::string_view folder, std::string_view name);
/// Resolves a leading "~/" or "file://".
std::string expand_path(const std::string& path);
/// Sixteen random hexadecimal digits.
std::string unique_name();
/// The text of a random UUID.
std::string unique_uuid();
/// Starts the name of a file or a folder that is still being written. Readers of a folder skip it.
inline constexpr std::string_view kPartialPrefix = ".partial-";
inline std::string hidden_name() { return std::string(kPartialPrefix) + unique_name(); }

}  // namespace thresher
