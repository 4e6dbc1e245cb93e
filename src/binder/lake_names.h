#pragma once

#include "binder/bind_context.h"
#include "catalog/catalog_view.h"
#include "lake/table_home.h"

// How a statement names a Delta or an Iceberg table.
namespace thresher {

struct LakeName {
  /// Where it is attached. For a path, the temporary schema stands in.
  SchemaRef schema;
  /// What qualifies its columns.
  std::string name;
  lake::TableHomePtr home;
};

/// The table that the name would have in an attached lake, whether there is one or not.
std::optional<LakeName> find_in_lake(const syntax::QualifiedName& name, const CatalogView& catalog);
/// The same for the text of such a name, which must start with the lake's. Nothing for a path.
std::optional<LakeName> find_in_lake(const std::string& text, const CatalogView& catalog);
LakeName lake_at_path(lake::Format format, const std::string& path, const CatalogView& catalog);

/// The lake table that a write means, by its name or by its folder. Nothing if it means another table.
std::optional<LakeName> find_lake_target(const syntax::QualifiedName& name, const BindContext& context);

}  // namespace thresher
