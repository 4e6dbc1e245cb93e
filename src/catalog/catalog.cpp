#include "catalog/catalog.h"

#include <utility>

#include "base/error.h"
#include "base/interruptible_lock.h"
#include "base/names.h"

namespace thresher {

namespace {

bool is_reserved(std::string_view name) {
  const std::string key = fold_case(name);
  return key == kMainSchema || key == kTemporaryCatalog || key == kInformationSchema || key == "system";
}

}  // namespace

Catalog::Catalog(std::string name) : name_(std::move(name)) {
  const std::string main(kMainSchema);
  latest_.set({main}, std::make_shared<const CatalogEntry>(main, SchemaEntry{}));
}

Catalog::Catalog(std::string name, CatalogFile::Options file) : Catalog(std::move(name)) {
  file_ = std::make_shared<CatalogFile>(std::move(file), latest_);
}

Catalog::Catalog(std::string name, std::shared_ptr<const lake::TableCatalog> lake, bool is_read_only)
    : Catalog(std::move(name)) {
  lake_ = std::move(lake);
  is_read_only_lake_ = is_read_only;
}

PinnedSnapshot Catalog::snapshot() const {
  if (file_) return file_->snapshot();
  const std::lock_guard lock(mutex_);
  return {latest_};
}

CatalogSnapshot Catalog::publish(CatalogSnapshot next) {
  if (file_) {
    file_->commit(next);
    return next;
  }
  const std::lock_guard lock(mutex_);
  return std::exchange(latest_, std::move(next));
}

void Catalog::shrink() {
  if (!file_) return;
  const std::shared_ptr<const void> file_lock = file_->lock_for_writing();
  const std::unique_lock turn = lock_interruptibly(write_turn_);
  file_->shrink();
}

std::string catalog_name_for(std::string_view path) {
  if (is_in_memory(path)) return std::string(kDefaultCatalog);
  if (!scheme_of(path).empty()) path = path.substr(0, path.find('?'));
  path.remove_prefix(path.rfind('/') + 1);
  path.remove_prefix(std::min(path.find_first_not_of('.'), path.size()));
  const std::string name(path.substr(0, path.find('.')));
  return name.empty() || is_reserved(name) ? name + "_db" : name;
}

CatalogsByName AttachedCatalogs::all() const {
  const std::lock_guard lock(mutex_);
  return catalogs_;
}

CatalogPtr AttachedCatalogs::attach(const std::string& name, syntax::OnConflict on_conflict,
                                    const std::function<CatalogPtr()>& open) {
  if (is_reserved(name))
    fail(ErrorKind::Catalog, "The name \"{}\" is reserved, and cannot be that of a database", name);
  const std::string key = fold_case(name);
  const auto is_ignored = [&](const CatalogsByName& catalogs) {
    if (catalogs.contains(key) && on_conflict == syntax::OnConflict::Fail)
      fail(ErrorKind::Catalog, "A database named \"{}\" already exists", name);
    return catalogs.contains(key) && on_conflict == syntax::OnConflict::Ignore;
  };
  if (is_ignored(all())) return nullptr;
  CatalogPtr catalog = open();
  CatalogPtr replaced;  // Outlives the lock.
  const std::lock_guard lock(mutex_);
  if (is_ignored(catalogs_)) return nullptr;
  replaced = std::exchange(catalogs_[key], catalog);
  if (replaced) replaced->is_detached_ = true;
  return catalog;
}

void AttachedCatalogs::detach(const CatalogPtr& catalog) {
  const std::lock_guard lock(mutex_);
  if (!catalog->is_detached_.exchange(true)) catalogs_.erase(fold_case(catalog->name()));
}

}  // namespace thresher
