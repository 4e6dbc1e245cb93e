#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/memory_budget.h"
#include "base/spill_file.h"

namespace thresher {

/// Unchanging data that any thread may move to disk when memory runs short.
class Spillable {
 public:
  /// The `owner` budget counts the spilled bytes and provides the spill file.
  Spillable(std::shared_ptr<MemoryBudget> owner, size_t bytes) : owner_(std::move(owner)), bytes_(bytes) {}
  virtual ~Spillable() = default;

  /// The approximate size of the data on disk.
  size_t bytes() const { return bytes_; }

 private:
  friend class MemoryManager;

  virtual void write(SpilledBytes& out) = 0;
  /// Frees the data in memory. It is called once the bytes that `write` appended are on disk.
  virtual void leave_memory(std::shared_ptr<const SpilledBytes> written) = 0;

  std::shared_ptr<MemoryBudget> owner_;
  size_t bytes_;
};

/// Holds data that can be made again, such as a cache's, which goes before anything is spilled.
class Droppable {
 public:
  virtual ~Droppable() = default;
  /// Lets go of some data, or returns false if it has none. Any thread may call it, within any allocation of
  /// a buffer, so it must not wait for a lock under which one is allocated.
  virtual bool drop_some() = 0;
};

/// A reservation of memory that cannot be spilled, such as a hash table's. It allocates nothing: it tells its
/// holder how much to plan for, and makes other operators plan for less as long as it lives.
class Grant {
 public:
  Grant() = default;
  size_t bytes() const { return granted_ ? granted_.get_deleter().bytes : 0; }

 private:
  friend class MemoryManager;

  struct GiveBack {
    size_t bytes;
    /// Keeps alive the counter of reserved bytes.
    std::shared_ptr<MemoryManager> manager;
    void operator()(std::atomic<size_t>* granted) const { *granted -= bytes; }
  };
  std::unique_ptr<std::atomic<size_t>, GiveBack> granted_;
};

/// Keeps a database within its memory limit. The allocation that passes the limit spills the oldest data,
/// whichever query or table holds it, and nothing ever waits for another query to free memory. Thread-safe.
class MemoryManager : public std::enable_shared_from_this<MemoryManager> {
 public:
  /// The `database` budget must outlive every other budget, and so every use of this manager.
  explicit MemoryManager(const MemoryBudget& database) : database_(database) {}

  size_t limit() const { return limit_.load(std::memory_order_relaxed); }
  size_t used() const { return database_.used(); }
  void set_limit(size_t bytes) { limit_ = bytes; }
  /// For tests: data goes to disk at once, and operators act as if nothing fitted.
  void force_spilling(bool forced) { is_forced_ = forced; }
  bool is_forced() const { return is_forced_.load(std::memory_order_relaxed); }
  const std::shared_ptr<SpillDirectory>& directory() const { return directory_; }

  void offer(const std::shared_ptr<Spillable>& data);
  void add_droppable(std::weak_ptr<Droppable> holder);

  /// The most bytes that a buffer of streaming rows, which cannot be spilled, may hold.
  size_t stream_bytes() const { return limit() / 32; }
  /// Whether a reservation of `bytes` would fit beside the existing ones.
  bool could_grant(size_t bytes) const;
  std::optional<Grant> try_grant(size_t bytes);
  /// The working memory for one of `threads` workers. It is a fraction of the unreserved memory, so that some
  /// is always left for the next request.
  size_t share(size_t threads) const;
  Grant grant_share(size_t threads, size_t wanted = SIZE_MAX) {
    return grant(std::min(share(threads), wanted));
  }

  // These two enforce the limit on behalf of `MemoryBudget::charge`.
  void refuse_past_limit(size_t request) const {
    if (request > limit()) fail_to_allocate(request);
  }
  void enforce_limit(size_t request) {
    if (excess() > 0) make_room(request);
  }

 private:
  using Victims = std::vector<std::shared_ptr<Spillable>>;

  int64_t excess() const { return static_cast<int64_t>(used() - limit()); }
  Grant grant(size_t bytes);
  void make_room(size_t request);
  // These two return false if there is nothing left to free in their way.
  bool drop_some();
  bool spill_some();
  Victims take_oldest();
  void spill(const Victims& victims);
  [[noreturn]] void fail_to_allocate(size_t request) const;

  const MemoryBudget& database_;
  const std::shared_ptr<SpillDirectory> directory_ = std::make_shared<SpillDirectory>();
  std::atomic<size_t> limit_{size_t{1} << 62};
  std::atomic<size_t> granted_{0};
  std::atomic<bool> is_forced_{false};

  /// Lets one thread drop at a time, so that none finds a cache empty whose last entry is still being freed.
  std::mutex dropping_mutex_;
  std::mutex mutex_;
  std::condition_variable spill_ended_;
  size_t spills_under_way_ = 0;
  /// The spillable data, oldest first. Expired entries are removed whenever the queue has doubled in size.
  std::deque<std::weak_ptr<Spillable>> in_memory_;
  size_t size_after_sweep_ = 0;
  std::vector<std::weak_ptr<Droppable>> droppables_;
};

}  // namespace thresher
