#include "catalog/transaction.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/interruptible_lock.h"
#include "stores/stores.h"

namespace thresher {

Transaction::Transaction(std::shared_ptr<Transaction> outer) : outer_(std::move(outer)) {
  if (outer_ && outer_->is_aborted())
    fail(ErrorKind::Transaction,
         "The transaction is aborted, because one of its statements failed. ROLLBACK ends it");
}

CatalogChanges& Transaction::changes_to(const CatalogPtr& catalog) {
  if (const auto known = catalogs_.find(catalog); known != catalogs_.end()) return known->second;
  PinnedSnapshot snapshot = outer_ ? outer_->lend_snapshot(catalog) : catalog->snapshot();
  pins_[catalog] = std::move(snapshot.pin);
  return catalogs_[catalog] = {snapshot.entries, snapshot.entries};
}

PinnedSnapshot Transaction::lend_snapshot(const CatalogPtr& catalog) {
  const std::lock_guard lock(mutex_);
  ++loans_[catalog];
  return {changes_to(catalog).current, pins_[catalog]};
}

bool Transaction::has_touched(const CatalogPtr& catalog) const {
  const std::lock_guard lock(mutex_);
  return catalogs_.contains(catalog);
}

std::vector<std::shared_ptr<const void>> Transaction::pins() const {
  std::vector<std::shared_ptr<const void>> pins;
  const std::lock_guard lock(mutex_);
  for (const auto& [catalog, pin] : pins_) {
    if (pin) pins.push_back(pin);
  }
  return pins;
}

bool Transaction::lock_file(const CatalogPtr& catalog) {
  std::unique_lock lock(mutex_);
  if (!catalog->file() || file_locks_.contains(catalog)) return false;
  lock.unlock();
  std::shared_ptr<const void> file_lock = catalog->file()->lock_for_writing();
  // This also brings the counters of sequences up to date.
  const PinnedSnapshot latest = catalog->snapshot();
  lock.lock();
  file_locks_.emplace(catalog, std::move(file_lock));
  const auto known = catalogs_.find(catalog);
  if (loans_[catalog] != 1 || known == catalogs_.end() || !known->second.keys.empty() ||
      known->second.base.is_copy_of(latest.entries))
    return false;
  catalogs_.erase(known);
  return true;
}

void Transaction::abort() {
  is_aborted_ = true;
  const std::lock_guard lock(mutex_);
  file_locks_.clear();
}

CatalogSnapshot Transaction::snapshot(const CatalogPtr& catalog) {
  const std::lock_guard lock(mutex_);
  return changes_to(catalog).current;
}

void Transaction::check_writable(const CatalogPtr& catalog) {
  check_access(catalog);
  if (outer_ ? outer_->lock_file(catalog) : lock_file(catalog)) throw StaleVersion();
}

void Transaction::check_access(const CatalogPtr& catalog) const {
  if (outer_) outer_->check_access(catalog);
  if (catalog->is_temporary()) return;
  if (catalog->lake())
    fail(ErrorKind::NotImplemented, "Not supported: this in \"{}\", which holds only schemas and lake tables",
         catalog->name());
  if (catalog->is_read_only())
    fail(ErrorKind::Transaction, "Cannot write to the database \"{}\": it is attached read-only",
         catalog->name());
  if (access_ == Access::ReadOnly)
    fail(ErrorKind::Transaction, "Cannot write to the database \"{}\": the transaction is read-only",
         catalog->name());
  for (const CatalogPtr& other : written_catalogs()) {
    if (other != catalog && !other->is_temporary()) {
      fail(ErrorKind::Transaction,
           "Cannot write to the database \"{}\": a transaction writes to one database, and this one has "
           "written to \"{}\"",
           catalog->name(), other->name());
    }
  }
}

void Transaction::put(const CatalogPtr& catalog, EntryKey key, EntryPtr entry) {
  check_writable(catalog);
  const CatalogSnapshot before = snapshot(catalog);  // Outlives the lock.
  const std::lock_guard lock(mutex_);
  CatalogChanges& changes = changes_to(catalog);
  changes.keys.insert(key);
  entry ? changes.current.set(std::move(key), std::move(entry)) : changes.current.erase(key);
}

std::vector<CatalogPtr> Transaction::written_catalogs() const {
  std::vector<CatalogPtr> written;
  const std::lock_guard lock(mutex_);
  for (const auto& [catalog, changes] : catalogs_) {
    if (!changes.keys.empty()) written.push_back(catalog);
  }
  std::ranges::sort(written, {}, &Catalog::is_temporary);
  return written;
}

void Transaction::wait_for_turn(const CatalogPtr& catalog) {
  std::timed_mutex& turn = outer_ ? outer_->write_turn_ : catalog->write_turn_;
  if (std::ranges::count(turns_, &turn, &Turn::mutex) == 0) turns_.push_back(lock_interruptibly(turn));
}

void Transaction::take_write_turn(const CatalogPtr& catalog) {
  check_writable(catalog);
  const CatalogSnapshot stale = snapshot(catalog);  // Outlives the lock.
  wait_for_turn(catalog);
  const std::lock_guard lock(mutex_);
  catalogs_.erase(catalog);
  changes_to(catalog);
}

CatalogSnapshot Transaction::absorb(const CatalogPtr& catalog, CatalogSnapshot merged,
                                    std::set<EntryKey> keys) {
  const std::lock_guard lock(mutex_);
  CatalogChanges& changes = changes_to(catalog);
  changes.keys.merge(keys);
  return std::exchange(changes.current, std::move(merged));
}

std::optional<std::string> Transaction::try_commit(const MergeCheck& check) {
  // These snapshots are let go of only once the turns are free.
  std::vector<PinnedSnapshot> merged;
  const std::unique_ptr<std::vector<Turn>, void (*)(std::vector<Turn>*)> release(
      &turns_, [](std::vector<Turn>* turns) { turns->clear(); });
  turns_.push_back(lock_interruptibly(write_turn_));
  has_ended_ = true;
  // Another thread may abort the transaction meanwhile.
  std::unique_lock lock(mutex_);
  const auto file_locks = file_locks_;
  lock.unlock();
  if (is_aborted_)
    fail(ErrorKind::Transaction, "The transaction was rolled back, because one of its statements had failed");

  const std::vector<CatalogPtr> written = written_catalogs();
  if (written.empty()) return std::nullopt;
  // With this transaction's own turn held, nothing changes what the reference refers to.
  const auto changed = [this](const CatalogPtr& catalog) -> CatalogChanges& {
    const std::lock_guard lock(mutex_);
    return changes_to(catalog);
  };
  for (const CatalogPtr& catalog : written) {
    wait_for_turn(catalog);
    if (outer_ && (outer_->has_ended_ || outer_->is_aborted()))
      fail(ErrorKind::Transaction, "Another thread ended the transaction while this statement ran");
    if (catalog->is_detached_)
      fail(ErrorKind::Transaction, "The database \"{}\" has been detached", catalog->name());
    check_access(catalog);
    merged.push_back(outer_ ? PinnedSnapshot{outer_->snapshot(catalog)} : catalog->snapshot());
    if (auto conflict = merge_changes(changed(catalog), merged.back().entries, check)) return conflict;
  }
  check_interrupt();
  for (size_t i = 0; i < written.size(); ++i) {
    CatalogSnapshot& entries = merged[i].entries;
    entries = outer_ ? outer_->absorb(written[i], entries, std::move(changed(written[i]).keys))
                     : written[i]->publish(entries);
  }
  return std::nullopt;
}

}  // namespace thresher
