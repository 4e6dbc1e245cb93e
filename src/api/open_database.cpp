#include "api/open_database.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/names.h"

namespace thresher {

namespace {

/// All that two requests must have in common to share a database.
using SharingKey = std::tuple<pid_t, dev_t, ino_t, std::string, bool, decltype(DatabaseRequest::settings)>;

std::optional<SharingKey> sharing_key(const DatabaseRequest& request) {
  struct stat status{};
  if (request.cluster || ::stat(expand_path(request.path).c_str(), &status) != 0) return std::nullopt;
  return SharingKey{::getpid(),           status.st_dev,   status.st_ino, catalog_name_for(request.path),
                    request.is_read_only, request.settings};
}

/// A database that has been locked down stays with those who have it. So does one that can no longer write.
bool can_be_shared(Database& database) {
  const CatalogsByName catalogs = database.catalogs().all();
  const auto found = catalogs.find(fold_case(database.default_catalog()));
  return database.shared_settings().has_external_access && found != catalogs.end() && found->second->file() &&
         !found->second->file()->has_failed();
}

std::shared_ptr<Database> open_unshared(const DatabaseRequest& request) {
  auto database = std::make_shared<Database>(request.cluster);
  if (!is_in_memory(request.path)) {
    database->set_default_catalog(
        database->open_catalog(catalog_name_for(request.path), request.path, request.is_read_only));
  }
  for (const auto& [name, value] : request.settings) database->set(name, value);
  return database;
}

}  // namespace

std::shared_ptr<Database> open_database(const DatabaseRequest& request) {
  if (is_in_memory(request.path) && request.is_read_only)
    fail(ErrorKind::InvalidInput, "A database in memory cannot be read-only");
  if (is_in_memory(request.path) || !scheme_of(expand_path(request.path)).empty())
    return open_unshared(request);
  // Bad settings must not leave a new file behind.
  Settings checked;
  for (const auto& [name, value] : request.settings) checked.set(name, value);

  static std::mutex mutex;
  static std::map<SharingKey, std::weak_ptr<Database>> open;
  const std::lock_guard lock(mutex);
  std::erase_if(open, [](const auto& each) { return each.second.expired(); });
  if (const std::optional<SharingKey> key = sharing_key(request); key && open.contains(*key)) {
    if (std::shared_ptr<Database> shared = open[*key].lock(); shared && can_be_shared(*shared)) return shared;
  }
  std::shared_ptr<Database> database = open_unshared(request);
  if (const std::optional<SharingKey> key = sharing_key(request)) open[*key] = database;
  return database;
}

}  // namespace thresher
