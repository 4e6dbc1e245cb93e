#pragma once

#include "catalog/catalog_view.h"

namespace thresher {

// The statements that would make an object again, as the system tables show them and EXPORT DATABASE writes
// them. Each ends in a semicolon. Names have their schema unless that is main, and never their catalog.

std::string qualified_sql(const SchemaRef& schema, std::string_view name);

/// The CREATE statement, without a table's indexes. Empty for registered data and a view over it.
std::string definition_sql(const CatalogView& view, const FoundEntry& found);
std::string index_sql(const FoundEntry& table, const TableSchema::Index& index);
std::vector<std::string> index_keys_sql(const TableSchema::Index& index);
/// The COMMENT ON statements of the object and its parts.
std::vector<std::string> comments_sql(const FoundEntry& found);

/// A constraint as CREATE TABLE has it, without its name and without a semicolon.
std::string constraint_sql(const CatalogView& view, const FoundEntry& table,
                           const TableSchema::Constraint& constraint);

/// The names of the columns that a foreign key refers to. Empty for other constraints.
std::vector<std::string> referenced_names(const CatalogView& view, const FoundEntry& table,
                                          const TableSchema::Constraint& constraint);
/// The name of a constraint that is given none, such as `orders_id_pkey`.
std::string usual_name(const CatalogView& view, const FoundEntry& table,
                       const TableSchema::Constraint& constraint);

}  // namespace thresher
