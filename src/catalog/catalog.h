#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "catalog/catalog_file.h"
#include "syntax/statements.h"

namespace thresher {

namespace lake {
class TableCatalog;
}

/// The schema that every catalog has.
inline constexpr std::string_view kMainSchema = "main";
/// The catalog that a new database in memory has.
inline constexpr std::string_view kDefaultCatalog = "memory";
/// The catalog of a session's temporary objects.
inline constexpr std::string_view kTemporaryCatalog = "temp";
/// Stands for the system tables in any catalog.
inline constexpr std::string_view kInformationSchema = "information_schema";

/// What SQL calls a database: a name, and the latest committed snapshot of its schemas. A `Transaction` reads
/// and changes it. Thread-safe. No entry is destroyed under its lock, since letting go of registered data may
/// call into the host program.
class Catalog {
 public:
  /// Makes a catalog that has only the main schema.
  explicit Catalog(std::string name);
  /// Opens a catalog that a database file keeps.
  Catalog(std::string name, CatalogFile::Options file);
  /// Makes a catalog that stands for a lake, and holds nothing itself.
  Catalog(std::string name, std::shared_ptr<const lake::TableCatalog> lake, bool is_read_only);

  const std::string& name() const { return name_; }
  bool is_temporary() const { return name_ == kTemporaryCatalog; }
  /// Null for a catalog in memory.
  const std::shared_ptr<CatalogFile>& file() const { return file_; }
  /// Null unless it stands for a lake.
  const std::shared_ptr<const lake::TableCatalog>& lake() const { return lake_; }
  bool is_read_only() const { return file_ ? file_->is_read_only() : is_read_only_lake_; }
  PinnedSnapshot snapshot() const;
  /// Makes its file, if any, as small as its contents and its readers allow.
  void shrink();

 private:
  friend class AttachedCatalogs;
  friend class Transaction;

  /// Makes `next` the latest snapshot, and returns what must not be destroyed under `write_turn_`. The caller
  /// holds that, and the lock of any file.
  CatalogSnapshot publish(CatalogSnapshot next);

  const std::string name_;
  std::atomic<bool> is_detached_{false};
  /// Held by a commit, and by a statement that must not meet a conflict. Readers never wait for it.
  std::timed_mutex write_turn_;
  mutable std::mutex mutex_;
  /// With a file, only what a new one starts with.
  CatalogSnapshot latest_;
  std::shared_ptr<CatalogFile> file_;
  std::shared_ptr<const lake::TableCatalog> lake_;
  bool is_read_only_lake_ = false;
};

using CatalogPtr = std::shared_ptr<Catalog>;
/// By case-folded name.
using CatalogsByName = std::map<std::string, CatalogPtr>;

/// Whether a path that is given for a database stands for one in memory.
inline bool is_in_memory(std::string_view path) { return path.empty() || path == ":memory:"; }
/// The name of a database that is not given one: that of its file, up to the first dot.
std::string catalog_name_for(std::string_view path);

/// The catalogs that all sessions of a database share. Thread-safe.
class AttachedCatalogs {
 public:
  CatalogsByName all() const;
  /// Adds the catalog that `open` gives and returns it, or returns null if the name is taken and that is to
  /// be ignored. It checks the name first, since opening may create a file.
  CatalogPtr attach(const std::string& name, syntax::OnConflict on_conflict,
                    const std::function<CatalogPtr()>& open);
  /// Transactions that have written to it can then no longer commit.
  void detach(const CatalogPtr& catalog);

 private:
  mutable std::mutex mutex_;
  CatalogsByName catalogs_;
};

}  // namespace thresher
