#pragma once

#include "catalog/catalog_view.h"

namespace thresher {

/// All objects of a catalog but its main schema, each after those that creating it needs: a table after those
/// that its foreign keys refer to, unless they form a cycle, and a view after those that it reads.
std::vector<FoundEntry> in_creation_order(const CatalogView& view, const CatalogPtr& catalog);

}  // namespace thresher
