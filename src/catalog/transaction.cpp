#include "catalog/transaction.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"

namespace thresher {

namespace {

std::unique_lock<std::timed_mutex> lock_interruptibly(std::timed_mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  while (!lock && !lock.try_lock_for(kCheckInterval)) check_interrupt();
  return lock;
}

}  // namespace

Transaction::Transaction(std::shared_ptr<Transaction> outer) : outer_(std::move(outer)) {
  if (outer_ && outer_->is_aborted())
    fail(ErrorKind::Transaction,
         "The transaction is aborted, because one of its statements failed. ROLLBACK ends it");
}

CatalogChanges& Transaction::changes_to(const CatalogPtr& catalog) {
  if (const auto known = catalogs_.find(catalog); known != catalogs_.end()) return known->second;
  const CatalogSnapshot snapshot = outer_ ? outer_->snapshot(catalog) : catalog->snapshot();
  return catalogs_[catalog] = {snapshot, snapshot};
}

CatalogSnapshot Transaction::snapshot(const CatalogPtr& catalog) {
  const std::lock_guard lock(mutex_);
  return changes_to(catalog).current;
}

void Transaction::check_writable(const CatalogPtr& catalog) const {
  if (outer_) outer_->check_writable(catalog);
  if (catalog->is_temporary()) return;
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
  std::vector<CatalogSnapshot> merged;
  const std::unique_ptr<std::vector<Turn>, void (*)(std::vector<Turn>*)> release(
      &turns_, [](std::vector<Turn>* turns) { turns->clear(); });
  turns_.push_back(lock_interruptibly(write_turn_));
  has_ended_ = true;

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
    check_writable(catalog);
    merged.push_back(outer_ ? outer_->snapshot(catalog) : catalog->snapshot());
    if (auto conflict = merge_changes(changed(catalog), merged.back(), check)) return conflict;
  }
  check_interrupt();
  for (size_t i = 0; i < written.size(); ++i) {
    merged[i] = outer_ ? outer_->absorb(written[i], merged[i], std::move(changed(written[i]).keys))
                       : written[i]->publish(merged[i]);
  }
  return std::nullopt;
}

}  // namespace thresher
