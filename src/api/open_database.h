#pragma once

#include "api/database.h"

namespace thresher {

struct DatabaseRequest {
  /// A local path or a URL. Empty or ":memory:" for a new database in memory.
  std::string path;
  bool is_read_only = false;
  /// Names and values, as SET takes them. They are applied in order.
  std::vector<std::pair<std::string, std::string>> settings;
  std::shared_ptr<Cluster> cluster;
};

/// Returns a database whose default catalog is the requested one. If this process already has the same local
/// file open in the same way, and without a cluster, that is the database, and so the writers of both run at
/// once. Otherwise the two take turns, as processes do.
std::shared_ptr<Database> open_database(const DatabaseRequest& request);

}  // namespace thresher
