#pragma once

#include "lake/table_home.h"

namespace thresher::lake {

/// A warehouse of an Iceberg REST catalog, attached as `name`. A schema is a namespace, with dots between its
/// levels.
std::shared_ptr<TableCatalog> make_rest_catalog(const std::string& warehouse, const std::string& name,
                                                SecretOptions options, const StoreAccess& access);

}  // namespace thresher::lake
