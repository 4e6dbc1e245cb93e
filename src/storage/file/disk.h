#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/extent_set.h"
#include "stores/input_file.h"

namespace thresher::file {

/// All that a database asks of its file. Tests put one in its place that loses and tears writes. Thread-safe.
/// Failures raise IO errors that name the file.
class Disk {
 public:
  enum class Lock : uint8_t { Shared, Exclusive };

  virtual ~Disk() = default;

  virtual const std::string& path() const = 0;
  /// Whether it is one version of a remote object, which never changes.
  virtual bool is_remote() const { return false; }
  virtual uint64_t size() const = 0;
  /// Returns how many bytes it has read, which is fewer than asked for only at the end of the file.
  virtual size_t read(uint64_t offset, size_t bytes, void* out) const = 0;

  /// Until the next `sync`, a crash of the machine may lose any part of a write, and of the two changes
  /// below.
  virtual void write(uint64_t offset, std::string_view bytes) = 0;
  virtual void truncate(uint64_t size) = 0;
  /// Gives the space back to the file system, if that takes it.
  virtual void punch(Extent extent) = 0;
  virtual void sync() = 0;
  /// Makes the file's name survive a crash.
  virtual void sync_name() = 0;

  // A lock is on one offset, which may lie past the end. It belongs to this object, and ends with its
  // process.

  /// Returns false if another holder is in the way.
  virtual bool try_lock(uint64_t offset, Lock lock) = 0;
  virtual void unlock(uint64_t offset) noexcept = 0;
  /// Some offset in the range on which another holder has a lock.
  virtual std::optional<uint64_t> find_lock(Extent range) const = 0;
};

using DiskPtr = std::shared_ptr<Disk>;

/// Unless it `is_read_only`, a missing file is created empty.
DiskPtr open_local_disk(const std::string& path, bool is_read_only);

/// A disk that can only be read, and that no one locks.
DiskPtr open_remote_disk(InputFilePtr file);

}  // namespace thresher::file
