#pragma once

#include "catalog/catalog.h"
#include "catalog/merge.h"

namespace thresher {

/// Snapshot isolation over catalogs. A transaction takes a snapshot of a catalog when it first touches it,
/// and keeps its changes to itself until it commits. Destroying it without a commit rolls it back.
///
/// Every statement has a transaction of its own. After BEGIN, that is nested in the explicit one: it starts
/// from that one's state and commits into it. So a statement that fails or runs again leaves no trace, and
/// threads that share a session may share its transaction. Thread-safe.
class Transaction {
 public:
  enum class Access : uint8_t { ReadWrite, ReadOnly };

  explicit Transaction(Access access = Access::ReadWrite) : access_(access) {}
  /// Raises if `outer` has been aborted.
  explicit Transaction(std::shared_ptr<Transaction> outer);

  /// The catalog as this transaction sees it, with its own changes.
  CatalogSnapshot snapshot(const CatalogPtr& catalog);

  bool has_touched(const CatalogPtr& catalog) const;
  /// What keeps the tables in its snapshots readable, for a query that may outlast it.
  std::vector<std::shared_ptr<const void>> pins() const;

  /// Raises unless the transaction may write to the catalog. It may write to one, besides the temporary one.
  /// For a file, it waits for the writers of other processes, and keeps them out until it ends. If they have
  /// committed meanwhile, and only this statement has seen the snapshot, it throws `StaleVersion`: the
  /// statement then runs again on a new one, which spares the transaction a conflict.
  void check_writable(const CatalogPtr& catalog);
  /// Sets the entry at a key, or with null removes it.
  void put(const CatalogPtr& catalog, EntryKey key, EntryPtr entry);
  /// The temporary one comes last.
  std::vector<CatalogPtr> written_catalogs() const;

  /// Waits until no one else can commit to the catalog, and then takes a new snapshot of it, so that this
  /// transaction cannot meet a conflict there. Call before any `put`, and for the temporary catalog last. The
  /// same thread must then commit or destroy the transaction.
  void take_write_turn(const CatalogPtr& catalog);

  /// Publishes all the changes at once. If they conflict with a commit since the snapshot, it publishes
  /// nothing and returns what the conflict is about. `check` is called for each catalog to which others
  /// have committed meanwhile. Call at most once.
  [[nodiscard]] std::optional<std::string> try_commit(const MergeCheck& check = {});

  /// Makes every later use raise, because one of its statements has failed or it has been rolled back.
  void abort();
  bool is_aborted() const { return is_aborted_; }

 private:
  using Turn = std::unique_lock<std::timed_mutex>;

  /// The caller holds `mutex_`.
  CatalogChanges& changes_to(const CatalogPtr& catalog);
  /// The snapshot for a nested transaction.
  PinnedSnapshot lend_snapshot(const CatalogPtr& catalog);
  void check_access(const CatalogPtr& catalog) const;
  /// Returns whether it has dropped a stale snapshot that only one nested transaction has seen.
  bool lock_file(const CatalogPtr& catalog);
  void wait_for_turn(const CatalogPtr& catalog);
  /// Takes over the result of a nested transaction, and returns the state before.
  CatalogSnapshot absorb(const CatalogPtr& catalog, CatalogSnapshot merged, std::set<EntryKey> keys);

  const std::shared_ptr<Transaction> outer_;
  const Access access_ = Access::ReadWrite;
  std::atomic<bool> is_aborted_{false};

  /// What `Catalog::write_turn_` is for transactions that are not nested, this is for those nested in this
  /// one.
  std::timed_mutex write_turn_;
  /// Guarded by `write_turn_`.
  bool has_ended_ = false;

  mutable std::mutex mutex_;
  /// Before the pins, so that the space which those held is free when a lock goes.
  std::map<CatalogPtr, std::shared_ptr<const void>> file_locks_;
  std::map<CatalogPtr, std::shared_ptr<const void>> pins_;
  /// How many nested transactions have been given each snapshot.
  std::map<CatalogPtr, size_t> loans_;
  std::map<CatalogPtr, CatalogChanges> catalogs_;
  /// Last, so that the turns are free before any entry is destroyed.
  std::vector<Turn> turns_;
};

}  // namespace thresher
