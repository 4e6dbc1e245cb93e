#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

namespace thresher {

/// Where a database's spill files go, and how much they may take together. Thread-safe.
class SpillDirectory {
 public:
  /// Without a path, the system's temporary directory; an empty one forbids spilling. Open files stay.
  void configure(std::optional<std::string> path, size_t most_bytes);
  bool allows_spilling() const;
  size_t used() const;

 private:
  friend class SpillFile;

  std::string path() const;
  void reserve(size_t bytes);
  void release(size_t bytes);

  mutable std::mutex mutex_;
  std::optional<std::string> path_;
  size_t most_bytes_ = SIZE_MAX;
  size_t used_ = 0;
};

/// A file that only its owner can read and that has no name, so that it is gone however the process ends. It
/// is open only while it holds something. Thread-safe. Failures raise errors that name the setting to change.
class SpillFile {
 public:
  static constexpr size_t kLargestSlot = size_t{1} << 20;

  struct Slot {
    uint64_t offset;
    /// A power of two, so that a later write of about the same size can reuse it.
    size_t capacity;
  };

  explicit SpillFile(std::shared_ptr<SpillDirectory> directory) : directory_(std::move(directory)) {}

  /// Stores up to `kLargestSlot` bytes until `erase`.
  Slot write(const std::byte* data, size_t size);
  void read(uint64_t offset, size_t size, std::byte* out) const;
  void erase(Slot slot);

 private:
  Slot allocate(size_t size);
  void open();
  void close();

  const std::shared_ptr<SpillDirectory> directory_;
  std::mutex mutex_;
  int descriptor_ = -1;
  std::string directory_path_;
  uint64_t size_ = 0;
  size_t slots_in_use_ = 0;
  /// Offsets, by the logarithm of their capacity.
  std::array<std::vector<uint64_t>, 21> free_slots_;
};

/// The files of a query, or of a database's tables. Writes to one file take turns, so threads have their own.
class SpillFiles {
 public:
  explicit SpillFiles(std::shared_ptr<SpillDirectory> directory) : directory_(std::move(directory)) {}

  std::shared_ptr<SpillFile> for_this_thread();

 private:
  const std::shared_ptr<SpillDirectory> directory_;
  std::mutex mutex_;
  std::array<std::shared_ptr<SpillFile>, 16> files_;
};

/// Bytes in a spill file, for as long as it lives. One thread appends and flushes; then any may read.
class SpilledBytes {
 public:
  explicit SpilledBytes(std::shared_ptr<SpillFile> file) : file_(std::move(file)) {}
  ~SpilledBytes();
  SpilledBytes(const SpilledBytes&) = delete;
  SpilledBytes& operator=(const SpilledBytes&) = delete;

  uint64_t size() const { return size_; }
  void append(const void* data, size_t size);
  /// Call once, after the last `append`.
  void flush();
  void read(uint64_t position, size_t size, std::byte* out) const;

 private:
  std::shared_ptr<SpillFile> file_;
  /// All but the last are full.
  std::vector<SpillFile::Slot> slots_;
  /// Not a `Buffer`: it is needed when the budget has nothing left.
  std::vector<std::byte> unwritten_;
  uint64_t size_ = 0;
};

}  // namespace thresher
