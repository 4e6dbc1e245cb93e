#pragma once

#include <chrono>

#include "base/parallel_for.h"
#include "catalog/entry.h"
#include "stores/store.h"

namespace thresher {

namespace file {
class ChunkSource;
class DatabaseFile;
class Disk;
struct Root;
}  // namespace file

class MemoryBudget;

/// A catalog at one moment. The tables of a file can be read only while the pin lives.
struct PinnedSnapshot {
  CatalogSnapshot entries;
  std::shared_ptr<const void> pin;
};

/// Keeps a catalog in a database file, which other processes may change. Thread-safe.
class CatalogFile {
 public:
  struct Options {
    std::shared_ptr<file::Disk> disk;
    bool is_read_only = false;
    /// The version that the disk reads, if it is remote.
    std::optional<FileEntry> remote;
    /// What tables are charged to.
    std::shared_ptr<MemoryBudget> budget;
    ParallelFor parallel_for;
    /// How long to wait for a writer in another process.
    std::function<std::chrono::milliseconds()> patience;
  };

  /// A new file starts with `initial`. Raises if the file is no database that this version can read.
  CatalogFile(Options options, const CatalogSnapshot& initial);

  const std::string& path() const;
  bool is_read_only() const { return options_.is_read_only; }
  bool is_remote() const { return options_.remote.has_value(); }
  /// Whether a failure has ended its writing.
  bool has_failed() const;

  /// The latest commit of any process. Entries that have not changed are the same objects as before.
  PinnedSnapshot snapshot();

  /// Keeps other processes from committing while the result lives.
  std::shared_ptr<const void> lock_for_writing();
  // One thread at a time may call these two, with that lock.

  /// Makes `next`, which was derived from pinned snapshots, the latest commit, durably.
  void commit(const CatalogSnapshot& next);
  /// Moves what is at the end of the file into its free space, and shortens it.
  void shrink();

  /// Reads all of the latest commit from the disk, and describes each thing that is damaged.
  std::vector<std::string> find_damage();

 private:
  struct State;
  using StatePtr = std::shared_ptr<const State>;
  class Reading;
  class Writing;

  /// Pins the latest root, and brings `state_` up to it.
  std::pair<StatePtr, std::shared_ptr<const file::Root>> refresh();

  const Options options_;
  const std::shared_ptr<file::DatabaseFile> file_;
  const std::shared_ptr<file::ChunkSource> chunks_;

  std::mutex mutex_;
  StatePtr state_;
  /// What the commit that is under way will make the state, which then need not be read back.
  StatePtr committing_;
};

}  // namespace thresher
