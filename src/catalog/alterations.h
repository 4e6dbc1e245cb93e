#pragma once

#include "catalog/catalog_view.h"

namespace thresher {

// The changes to an existing object that need no binding and read no rows. Those that return nothing put
// their result into the view's transaction. Their errors point at the name that they are about.

/// A table with another definition. `sources` has the old position of each of its columns, or nothing for one
/// that is all NULL.
EntryPtr with_columns(const CatalogEntry& table, TableSchema schema,
                      std::span<const std::optional<size_t>> sources);
/// The same where the columns keep their places and their types.
EntryPtr with_schema(const CatalogEntry& table, TableSchema schema);

/// Raises if the column is at either end of a foreign key. `change` says what cannot be done to it then.
void refuse_if_in_foreign_key(const CatalogView& view, const FoundEntry& table,
                              const syntax::Identifier& column, std::string_view change);

/// Renames a table, a view or a sequence. Foreign keys follow a table.
void alter_entry(const CatalogView& view, const FoundEntry& found, const syntax::Alter::Rename& rename);
void alter_entry(const CatalogView& view, const FoundEntry& table, const syntax::Alter::RenameColumn& rename);
void alter_entry(const CatalogView& view, const FoundEntry& table, const syntax::Alter::DropColumn& drop);
void alter_entry(const CatalogView& view, const FoundEntry& table, const syntax::Alter::DropConstraint& drop);

/// The caller checks that a view has the column.
void set_comment(const CatalogView& view, const syntax::Comment& comment);

}  // namespace thresher
