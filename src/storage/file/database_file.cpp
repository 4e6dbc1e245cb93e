#include "storage/file/database_file.h"

#include <thread>

#include "base/error.h"
#include "base/interrupt.h"

namespace thresher::file {

namespace {

// The offsets of the locks, far past the end of any file.

/// Exclusive, for as long as a process has a writing transaction.
constexpr uint64_t kWriterLock = uint64_t{1} << 61;
/// Exclusive, from before the first slot is written until the second has been.
constexpr uint64_t kPublishingLock = kWriterLock + 2;
/// Shared by the processes that wait for the writer's lock.
constexpr uint64_t kWaitingLock = kWriterLock + 4;
/// A pin is a shared lock at this plus its root's offset.
constexpr uint64_t kPinLocks = uint64_t{1} << 62;

constexpr std::chrono::milliseconds kLockRetryInterval{1};

/// Calls `release` when its last copy goes.
template <typename Release>
std::shared_ptr<const void> on_release(const void* held, Release release) {
  return {held, [release = std::move(release)](const void* /*held*/) { release(); }};
}

std::shared_ptr<const void> hold_lock(Disk& disk, uint64_t offset, Disk::Lock lock) {
  if (!disk.try_lock(offset, lock))
    fail(ErrorKind::IO, "Cannot use the database '{}': another program has locked the file", disk.path());
  return on_release(&disk, [&disk, offset] { disk.unlock(offset); });
}

void find_pins(const Disk& disk, Extent range, std::vector<uint64_t>& offsets) {
  while (range.size > 0) {
    const std::optional<uint64_t> found = disk.find_lock(range);
    if (!found) return;
    const uint64_t offset = *found - kPinLocks;
    if (offset % kBlockBytes != 0)
      fail(ErrorKind::IO, "Cannot write to '{}': another program has locked the file", disk.path());
    offsets.push_back(offset);
    find_pins(disk, {range.offset, *found - range.offset}, offsets);
    range = {*found + 1, range.offset + range.size - *found - 1};
  }
}

}  // namespace

std::shared_ptr<DatabaseFile> DatabaseFile::open(DiskPtr disk, bool is_read_only,
                                                 std::chrono::milliseconds patience) {
  auto file = std::make_shared<DatabaseFile>(disk, is_read_only);
  if (!is_read_only && Slots::read(*disk).is_blank) {
    const WriteLock lock = file->lock_for_writing(patience);
    if (Slots::read(*disk).is_blank) {
      const std::string block = Root().encode();
      disk->write(0, block + block);
      disk->sync();
    }
  }
  file->pin();
  // After a failed sync, only writing the newer root again makes it as durable as it looks.
  if (!is_read_only && !Slots::read(*disk).agree() && file->try_to_lock_for_writing()) {
    const WriteLock lock = on_release(file.get(), [&] { file->unlock_for_writing(); });
    file->take_over();
  }
  return file;
}

DatabaseFile::~DatabaseFile() {
  try {
    if (!space_ || has_stopped_writing_ || !disk_->try_lock(kWriterLock, Disk::Lock::Exclusive)) return;
    const auto lock = on_release(this, [this] { disk_->unlock(kWriterLock); });
    reclaim(take_over());
    return_free_space(false);
    if (disk_->size() > space_->end()) disk_->truncate(space_->end());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the next writer finds the same space.
  }
}

Root DatabaseFile::read_visible_root() {
  Slots slots = Slots::read(*disk_);
  // A slot may have been read while it was written. Both were only if this thread was held up for a commit.
  if (!slots.roots[0] && !slots.roots[1]) slots = Slots::read(*disk_);
  size_t slot = slots.newest(*disk_);
  if (!slots.agree() && slots.roots[slot] != visible_) {
    if (slots.roots[1] && disk_->find_lock({kPublishingLock, 1})) {
      slot = 1;
    } else {
      // The writer may have died before its sync, and a power cut must not take back what a reader has seen.
      disk_->sync();
    }
  }
  return std::move(slots.roots[slot]).value_or(Root());
}

DatabaseFile::Pin DatabaseFile::pin() {
  Pin pinned;  // Outlives the lock, which its release takes.
  while (true) {
    pinned = nullptr;
    const std::lock_guard lock(mutex_);
    if (visible_ && is_visible_latest_) return add_pin(*visible_);
    // Most often nothing has been committed since the last time, and one read of the slots will do.
    const Root root = visible_ ? *visible_ : read_visible_root();
    pinned = add_pin(root);
    Root now = read_visible_root();
    const bool is_pinned = now == root;
    if (now != visible_) {
      if (const uint64_t size = disk_->size(); size < now.end) {
        // A writer may have gone on and shortened the file.
        if (read_visible_root() != now) continue;
        fail(ErrorKind::IO, "The database '{}' is cut short: it has {} of its {} bytes", disk_->path(), size,
             now.end);
      }
      visible_ = std::move(now);
    }
    is_visible_latest_ = disk_->is_remote();
    if (is_pinned) return pinned;
  }
}

DatabaseFile::Pin DatabaseFile::add_pin(const Root& root) {
  struct Pinned {
    Root root;
    /// Set once the pin counts.
    std::shared_ptr<DatabaseFile> file;
    ~Pinned() {
      if (file) file->remove_pin(root);
    }
  };
  const auto pinned = std::make_shared<Pinned>(root);
  if (!disk_->try_lock(kPinLocks + root.offset, Disk::Lock::Shared))
    fail(ErrorKind::IO, "Cannot read '{}': another program has locked the file", disk_->path());
  pinned_.emplace(root.offset, &pinned->root);
  pinned->file = shared_from_this();
  return {pinned, &pinned->root};
}

void DatabaseFile::remove_pin(const Root& root) {
  const std::lock_guard lock(mutex_);
  std::erase_if(pinned_, [&](const auto& pinned) { return pinned.second == &root; });
  if (!pinned_.contains(root.offset)) disk_->unlock(kPinLocks + root.offset);
}

DatabaseFile::WriteLock DatabaseFile::lock_for_writing(std::chrono::milliseconds patience) {
  check_still_writing();
  const auto deadline = std::chrono::steady_clock::now() + patience;
  // A process that commits again and again lets one that waits go first.
  if (disk_->find_lock({kWaitingLock, 1})) std::this_thread::sleep_for(2 * kLockRetryInterval);
  std::shared_ptr<const void> waiting;
  while (!try_to_lock_for_writing()) {
    if (std::chrono::steady_clock::now() >= deadline) {
      fail(ErrorKind::Transaction,
           "Cannot write to '{}': another process has had a writing transaction open for the {:g} s that "
           "write_lock_timeout allows",
           disk_->path(), std::chrono::duration<double>(patience).count());
    }
    if (!waiting) waiting = hold_lock(*disk_, kWaitingLock, Disk::Lock::Shared);
    std::this_thread::sleep_for(kLockRetryInterval);
    check_interrupt();
  }
  return on_release(this, [self = shared_from_this()] { self->unlock_for_writing(); });
}

bool DatabaseFile::try_to_lock_for_writing() {
  const std::lock_guard lock(writers_mutex_);
  if (!disk_->try_lock(kWriterLock, Disk::Lock::Exclusive)) return false;
  ++writer_count_;
  return true;
}

void DatabaseFile::unlock_for_writing() noexcept {
  const std::lock_guard lock(writers_mutex_);
  if (--writer_count_ > 0) return;
  try {
    if (space_ && space_->root_count() > 1 && !has_stopped_writing_) {
      reclaim(take_over());
      return_free_space(false);
    }
  } catch (const std::exception&) {
    space_.reset();
  }
  disk_->unlock(kWriterLock);
}

void DatabaseFile::check_still_writing() const {
  if (has_stopped_writing_) {
    fail(ErrorKind::IO, "Cannot write to '{}': an earlier write to it has failed. Open the database again",
         disk_->path());
  }
}

void DatabaseFile::run_or_stop_writing(const std::function<void()>& step) {
  check_still_writing();
  try {
    step();
  } catch (const Error& error) {
    has_stopped_writing_ = true;
    fail(error.kind(), "{}. Nothing more is written until the database is opened again", error.what());
  }
}

Root DatabaseFile::take_over() {
  Slots slots = Slots::read(*disk_);
  const size_t newest = slots.newest(*disk_);
  const bool agree = slots.agree();
  Root root = std::move(slots.roots[newest]).value_or(Root());
  if (agree && root == written_) return root;
  // Even slots that agree may do so only in the cache, after another writer's sync has failed.
  run_or_stop_writing([&] {
    if (!agree) disk_->sync();
    disk_->write((1 - newest) * kBlockBytes, root.encode());
    if (!agree || root.generation == 0) disk_->sync();
    if (root.generation == 0) disk_->sync_name();
  });
  written_ = root;
  return root;
}

std::vector<Root> DatabaseFile::pinned_roots() {
  std::vector<uint64_t> offsets;
  find_pins(*disk_, {kPinLocks + 1, kWriterLock}, offsets);
  std::vector<Root> roots;
  for (const uint64_t offset : offsets) {
    std::string block(kBlockBytes, '\0');
    block.resize(disk_->read(offset, block.size(), block.data()));
    // Where there is no such root, the reader has come too late and will see that.
    if (std::optional<Root> root = Root::parse(block, disk_->path()); root && root->offset == offset)
      roots.push_back(std::move(*root));
  }
  const std::lock_guard lock(mutex_);
  for (const auto& [offset, pinned] : pinned_) roots.push_back(*pinned);
  return roots;
}

SpaceMap& DatabaseFile::reclaim(const Root& latest) {
  std::vector<Root> roots = pinned_roots();
  roots.push_back(latest);
  SpaceMap& space = space_ ? *space_ : space_.emplace();
  try {
    space.hold(*disk_, roots);
  } catch (...) {
    space_.reset();
    throw;
  }
  return space;
}

void DatabaseFile::return_free_space(bool is_thorough) {
  // Writing into a hole or past the end makes the file system log its own changes, which slows a sync.
  constexpr uint64_t kSlack = uint64_t{1} << 20;
  if (!space_) return;
  const uint64_t least = is_thorough ? kBlockBytes : kSlack / 4;
  if (disk_->size() >= space_->end() + least) disk_->truncate(space_->end());
  const uint64_t freed = space_->take_freed_bytes();
  if (!is_thorough && freed < kSlack) return;
  space_->holes().for_each([&](Extent hole) {
    if (hole.size >= least) disk_->punch(hole);
  });
}

void DatabaseFile::shrink() {
  // The nodes above what has moved may find no hole until the first round has freed its own.
  constexpr int kMostRounds = 2;
  constexpr uint64_t kBytesPerFreeByte = 16;
  check_still_writing();
  for (int round = 0; round < kMostRounds; ++round) {
    const SpaceMap& space = reclaim(take_over());
    if (space.holes().bytes() <= space.end() / kBytesPerFreeByte || space.root_count() > 1) break;
    commit([](ExtentWriter& writer, const Root& root) { return writer.move_forward(root.catalog); });
  }
  reclaim(take_over());
  return_free_space(true);
}

std::vector<std::string> DatabaseFile::find_damaged_copies(const Root& root) const {
  std::vector<std::string> problems;
  Slots slots = Slots::read(*disk_);
  // That read may have met a writer.
  if (!slots.agree()) slots = Slots::read(*disk_);
  if (!slots.roots[0] || !slots.roots[1])
    problems.emplace_back("catalog: one copy of the root is damaged, which the next commit repairs");
  std::vector<Link> links;
  collect_extents({&root.catalog, 1}, links);
  while (!links.empty()) {
    const Link link = std::move(links.back());
    links.pop_back();
    if (!link.has_twin) continue;
    unsigned whole = 0;
    for (const unsigned copy : {0, 1}) {
      try {
        read_copy(*disk_, link, copy);
        ++whole;
      } catch (const Corruption& problem) {
        problems.push_back(fmt::format("catalog, one of two copies: {}", problem.what()));
      }
    }
    if (link.is_node && whole > 0) collect_extents(read_node(*disk_, link).links, links);
  }
  return problems;
}

void DatabaseFile::commit(const std::function<Link(ExtentWriter&, const Root&)>& write_catalog) {
  check_still_writing();
  const Root latest = take_over();
  SpaceMap& space = reclaim(latest);
  const uint64_t end_before = space.end();
  Root next{latest.generation + 1};
  try {
    ExtentWriter writer(*disk_, space);
    next.catalog = write_catalog(writer, latest);
    next.offset = space.allocate(kBlockBytes).value_or(0);
    next.end = std::max(next.offset + kBlockBytes, space.reach(next.catalog).value_or(0));
    space.add_root(next);
    disk_->write(next.offset, next.encode());
    check_interrupt();
  } catch (...) {
    space_.reset();
    // After a full disk, this gives the user room to act.
    if (disk_->size() > end_before) disk_->truncate(end_before);
    throw;
  }
  run_or_stop_writing([&] { disk_->sync(); });

  std::unique_lock lock(mutex_);
  visible_ = latest;
  is_visible_latest_ = true;
  lock.unlock();
  const auto ending = on_release(this, [&] {
    lock.lock();
    if (written_ == next) visible_ = next;
    is_visible_latest_ = false;
    lock.unlock();
  });
  publish(next);
}

void DatabaseFile::publish(const Root& root) {
  const std::string block = root.encode();
  const auto publishing = hold_lock(*disk_, kPublishingLock, Disk::Lock::Exclusive);
  try {
    run_or_stop_writing([&] {
      disk_->write(0, block);
      disk_->sync();
    });
  } catch (const Error& error) {
    fail(error.kind(), "{}, which will show whether this commit has taken effect", error.what());
  }
  written_ = root;
  try {
    disk_->write(kBlockBytes, block);
  } catch (const Error&) {
    // The commit is durable all the same.
    has_stopped_writing_ = true;
  }
}

}  // namespace thresher::file
