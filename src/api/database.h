#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "api/secrets.h"
#include "api/settings.h"
#include "binder/bind_context.h"
#include "catalog/catalog.h"
#include "cluster/cluster_query.h"
#include "formats/files/file_access.h"

namespace thresher {

class FileCache;
class MemoryBudget;
class ThreadPool;

/// What sessions share: the catalogs, the memory limit, the pool of threads, and the cluster if there is one.
/// Statements run through a `Session`. Thread-safe.
class Database {
 public:
  /// Starts with one catalog, in memory. With a `cluster`, its queries run there.
  explicit Database(std::shared_ptr<Cluster> cluster = nullptr);

  AttachedCatalogs& catalogs() { return catalogs_; }
  /// The name of the catalog in which a new session starts.
  const std::string& default_catalog() const { return default_catalog_; }
  /// Puts a catalog in the place of the first one. Call it before any session is made.
  void set_default_catalog(const CatalogPtr& catalog);
  /// Opens a database file, local or remote, without attaching it. A remote one is read-only.
  CatalogPtr open_catalog(std::string name, const std::string& path, bool is_read_only);
  /// The same for a disk that the caller has opened.
  CatalogPtr open_catalog(std::string name, CatalogFile::Options options);
  Secrets& secrets() { return secrets_; }
  /// What its statements may reach now, and as whom.
  StoreAccess store_access() const;
  /// Has the store serve the URLs with this scheme, in place of any other; null removes it.
  void register_store(const std::string& scheme, std::shared_ptr<Store> store);
  FileHistory& file_history() { return file_history_; }
  const std::shared_ptr<MemoryBudget>& budget() const { return budget_; }
  /// Starts a pool of as many workers as the settings allow, unless that is running.
  std::shared_ptr<ThreadPool> pool();

  /// The shared settings, and the others as a new session starts with them.
  Settings settings() const;
  SharedSettings shared_settings() const;
  /// As SET GLOBAL does, or RESET GLOBAL without a value.
  void set(std::string_view name, const std::optional<std::string>& value);

  std::shared_ptr<const HostFunctions> functions() const;
  /// Makes the function callable under the name, in place of any other; null removes it.
  void register_function(const std::string& name, std::shared_ptr<const HostFunction> function);

  /// The cluster that queries run on, if any. Unless `local_nodes` is 0, that is one within the process.
  std::optional<ClusterLink> cluster(size_t local_nodes);
  /// Frees what clusters hold of tables that are gone.
  void prune_clusters();

  /// The bytes that its tables, cached files, queries and unread results hold.
  struct Usage {
    size_t memory;
    size_t disk;
  };
  Usage usage() const;

 private:
  void apply_memory_settings();

  const std::shared_ptr<MemoryBudget> budget_;
  AttachedCatalogs catalogs_;
  std::string default_catalog_;
  Secrets secrets_;
  const std::shared_ptr<FileCache> file_cache_;
  FileHistory file_history_;

  /// Guards the members below.
  mutable std::mutex mutex_;
  Settings settings_;
  std::shared_ptr<const HostFunctions> functions_ = std::make_shared<const HostFunctions>();
  decltype(StoreAccess::host_stores) host_stores_;
  std::shared_ptr<ThreadPool> pool_;
  /// By their number of local nodes, which is 0 for the real one.
  std::map<size_t, ClusterLink> clusters_;
};

}  // namespace thresher
