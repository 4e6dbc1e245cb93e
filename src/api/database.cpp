#include "api/database.h"

#include <utility>

#include "base/memory_manager.h"
#include "base/names.h"
#include "base/system_limits.h"
#include "base/thread_pool.h"
#include "storage/file/disk.h"
#include "storage/file_cache.h"

namespace thresher {

Database::Database(std::shared_ptr<Cluster> cluster)
    : budget_(std::make_shared<MemoryBudget>()), file_cache_(std::make_shared<FileCache>(budget_)) {
  budget_->manager().add_droppable(file_cache_);
  file_history_.cache = file_cache_;
  if (cluster) clusters_.emplace(0, std::move(cluster));
  apply_memory_settings();
  set_default_catalog(std::make_shared<Catalog>(std::string(kDefaultCatalog)));
}

void Database::set_default_catalog(const CatalogPtr& catalog) {
  for (const auto& [name, first] : catalogs_.all()) catalogs_.detach(first);
  catalogs_.attach(catalog->name(), syntax::OnConflict::Fail, [&] { return catalog; });
  default_catalog_ = catalog->name();
}

CatalogPtr Database::open_catalog(std::string name, const std::string& path, bool is_read_only) {
  const std::string expanded = expand_path(path);
  Stores stores(store_access());
  const std::shared_ptr<Store> store = stores.of(expanded);
  if (!store->is_remote())
    return open_catalog(std::move(name), {file::open_local_disk(expanded, is_read_only), is_read_only});
  const FileEntry entry = stores.look_up(expanded);
  if (entry.kind != FileEntry::Kind::File)
    fail(ErrorKind::IO,
         "Cannot open the database '{}': there is no such file, and a remote one cannot be created",
         entry.path);
  if (entry.lacks_ranges)
    fail(ErrorKind::IO, "Cannot open the database '{}': its server does not send parts of files", entry.path);
  return open_catalog(std::move(name), {file::open_remote_disk(store->open(entry)), true, entry});
}

CatalogPtr Database::open_catalog(std::string name, CatalogFile::Options options) {
  options.budget = budget_;
  // Only a statement uses these, and its session keeps the database alive.
  options.parallel_for = [this](size_t count, const LoopBody& body) { parallel_for(*pool(), count, body); };
  options.patience = [this] { return shared_settings().write_lock_timeout; };
  return std::make_shared<Catalog>(std::move(name), std::move(options));
}

std::shared_ptr<ThreadPool> Database::pool() {
  std::shared_ptr<ThreadPool> retired;  // Outlives the lock, since it waits for its workers.
  const std::lock_guard lock(mutex_);
  const size_t workers = workers_within(settings_.shared.memory_limit, settings_.shared.threads);
  if (!pool_ || !pool_->has_workers() || pool_->thread_count() != workers)
    retired = std::exchange(pool_, ThreadPool::start(workers));
  return pool_;
}

Settings Database::settings() const {
  const std::lock_guard lock(mutex_);
  return settings_;
}

SharedSettings Database::shared_settings() const {
  const std::lock_guard lock(mutex_);
  return settings_.shared;
}

void Database::set(std::string_view name, const std::optional<std::string>& value) {
  const std::lock_guard lock(mutex_);
  settings_.set(name, value);
  apply_memory_settings();
}

void Database::apply_memory_settings() {
  const SharedSettings& shared = settings_.shared;
  MemoryManager& memory = budget_->manager();
  memory.set_limit(shared.memory_limit);
  static const size_t machine_bytes = available_memory();
  file_cache_->set_capacity(shared.caches_files ? std::min(shared.memory_limit, machine_bytes) / 4 : 0);
  memory.directory()->configure(shared.temp_directory, shared.max_temp_directory_size);
  memory.force_spilling(shared.force_spilling);
}

StoreAccess Database::store_access() const {
  const std::lock_guard lock(mutex_);
  return {settings_.shared.has_external_access, secrets_.all(), host_stores_};
}

void Database::register_store(const std::string& scheme, std::shared_ptr<Store> store) {
  const std::lock_guard lock(mutex_);
  host_stores_.erase(scheme);
  if (store) host_stores_.emplace(scheme, std::move(store));
}

std::shared_ptr<const HostFunctions> Database::functions() const {
  const std::lock_guard lock(mutex_);
  return functions_;
}

void Database::register_function(const std::string& name, std::shared_ptr<const HostFunction> function) {
  std::shared_ptr<const HostFunctions> before;  // Outlives the lock, since a function may call into the host.
  const std::lock_guard lock(mutex_);
  auto changed = std::make_shared<HostFunctions>(*functions_);
  changed->erase(fold_case(name));
  if (function) changed->emplace(fold_case(name), std::move(function));
  before = std::exchange(functions_, std::move(changed));
}

std::optional<ClusterLink> Database::cluster(size_t local_nodes) {
  const std::lock_guard lock(mutex_);
  if (local_nodes > 0 && !clusters_.contains(local_nodes))
    clusters_.emplace(local_nodes, make_local_cluster(local_nodes));
  const auto found = clusters_.find(local_nodes);
  return found != clusters_.end() ? std::optional(found->second) : std::nullopt;
}

void Database::prune_clusters() {
  std::unique_lock lock(mutex_);
  const std::map<size_t, ClusterLink> clusters = clusters_;
  lock.unlock();
  for (const auto& [nodes, link] : clusters) link.prune();
}

Database::Usage Database::usage() const { return {budget_->used(), budget_->manager().directory()->used()}; }

}  // namespace thresher
