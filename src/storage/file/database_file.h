#pragma once

#include <chrono>
#include <functional>
#include <mutex>

#include "storage/file/extent_writer.h"

namespace thresher::file {

/// How the processes that share a file read it, take turns to write, and commit. It knows nothing of what the
/// nodes mean. A `shared_ptr` must own it. Thread-safe.
class DatabaseFile : public std::enable_shared_from_this<DatabaseFile> {
 public:
  /// While it lives, no writer in any process reuses an extent that the root reaches.
  using Pin = std::shared_ptr<const Root>;
  /// While it lives, no other process commits. The threads of this one share it.
  using WriteLock = std::shared_ptr<const void>;

  /// Starts a database in a blank file, unless it `is_read_only`. It changes no other file. Raises if the
  /// file is not a database that this version can read.
  static std::shared_ptr<DatabaseFile> open(DiskPtr disk, bool is_read_only,
                                            std::chrono::milliseconds patience);

  DatabaseFile(DiskPtr disk, bool is_read_only) : disk_(std::move(disk)), is_read_only_(is_read_only) {}
  ~DatabaseFile();

  const DiskPtr& disk() const { return disk_; }
  bool is_read_only() const { return is_read_only_; }

  /// Pins the latest commit. It never waits for a writer.
  Pin pin();
  /// Waits interruptibly for so long, and then raises.
  WriteLock lock_for_writing(std::chrono::milliseconds patience);

  /// Has `write_catalog` write the next state, given the present one, and makes that durable. One
  /// thread at a time may call it, with a `WriteLock`. If it raises, the file's state is the one before,
  /// unless the error says otherwise.
  void commit(const std::function<Link(ExtentWriter&, const Root&)>& write_catalog);
  /// Commits the same contents nearer to the start of the file, if that frees much of its end, and gives all
  /// the free space back to the file system. It is called as `commit` is.
  void shrink();
  bool has_stopped_writing() const { return has_stopped_writing_; }

  /// Reads both copies of the root and of every extent that has a twin, and describes those that are damaged.
  std::vector<std::string> find_damaged_copies(const Root& root) const;

 private:
  /// Reads the root that a reader may use: the newest that is known to be durable.
  Root read_visible_root();
  /// The caller holds `mutex_`.
  Pin add_pin(const Root& root);
  void remove_pin(const Root& root);
  bool try_to_lock_for_writing();
  void unlock_for_writing() noexcept;

  // The rest is for the holder of the write lock.

  /// Reads the latest root, and makes both slots have it durably.
  Root take_over();
  std::vector<Root> pinned_roots();
  /// Frees what only older roots reach, unless they are pinned.
  SpaceMap& reclaim(const Root& latest);
  /// Unless it is `thorough`, it leaves a little free space in the file, where later commits are quicker.
  void return_free_space(bool is_thorough);
  void publish(const Root& root);
  void check_still_writing() const;
  /// Runs a step after whose failure the file's state is unknown.
  void run_or_stop_writing(const std::function<void()>& step);

  const DiskPtr disk_;
  const bool is_read_only_;

  std::mutex mutex_;
  /// The root of each pin, by its offset.
  std::multimap<uint64_t, const Root*> pinned_;
  /// The last root that was found to be durable and within the file.
  std::optional<Root> visible_;
  /// Whether `visible_` is sure to be the latest, because this process is committing or the file is remote.
  bool is_visible_latest_ = false;

  /// Guards `writer_count_`, and is held while the first writer comes and the last one goes.
  std::mutex writers_mutex_;
  size_t writer_count_ = 0;
  std::atomic<bool> has_stopped_writing_{false};
  /// The root that this object has last written to the second slot.
  std::optional<Root> written_;
  /// Absent before the first commit, and after one that failed.
  std::optional<SpaceMap> space_;
};

}  // namespace thresher::file
