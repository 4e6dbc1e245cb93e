#pragma once

#include "catalog/transaction.h"

namespace thresher {

namespace lake {
class Snapshot;
}

/// A schema by its names, as a search path keeps it. The catalog or the schema may have gone since.
struct SchemaName {
  std::string catalog;
  std::string schema;
};

/// A schema that exists.
struct SchemaRef {
  CatalogPtr catalog;
  /// In the case in which it was created.
  std::string name;

  EntryKey key_of(Namespace space, std::string_view entry_name) const;
};

/// An entry, and where it was found.
struct FoundEntry {
  SchemaRef schema;
  EntryPtr entry;
  /// Set if it stands for a lake table that is being written, and then its entry has no rows.
  std::shared_ptr<const lake::Snapshot> lake_rows;

  // These are for a table.
  const TableSchema& table_schema() const { return *entry->as<TableEntry>()->schema; }
  const MemoryTablePtr& rows() const { return entry->as<TableEntry>()->rows; }
};

/// Resolves the names in one statement, through its transaction and its session's search path. A name without
/// qualifiers is looked for among the temporary objects, then in each schema of the path, and then in the
/// main schema of the current catalog, which is that of the path's first schema.
class CatalogView {
 public:
  /// `catalogs` includes the session's temporary one. The path is not empty. Both references outlive the
  /// view.
  CatalogView(Transaction& transaction, const CatalogsByName& catalogs, std::vector<SchemaName> search_path)
      : transaction_(transaction), catalogs_(catalogs), search_path_(std::move(search_path)) {}

  /// The view for binding a definition that is stored in `schema`, which comes first in its path.
  CatalogView from_within(const SchemaRef& schema) const;

  Transaction& transaction() const { return transaction_; }
  const CatalogsByName& catalogs() const { return catalogs_; }
  /// Raises if there is none of that name.
  CatalogPtr catalog_named(const std::string& name) const;
  /// Raises if it has been detached.
  CatalogPtr current_catalog() const { return catalog_named(search_path_[0].catalog); }

  /// The schemas in which a name with these qualifiers is looked for, in order. Empty if they name none.
  /// Raises if one qualifier names both a catalog and a schema.
  std::vector<SchemaRef> schemas_to_search(const syntax::Qualifiers& qualifiers) const;
  /// The schema in which an object with these qualifiers is created. Raises if there is none.
  SchemaRef schema_to_create_in(const syntax::Qualifiers& qualifiers) const;
  std::optional<SchemaRef> find_schema(const CatalogPtr& catalog, std::string_view name) const;
  /// The schema of an attached lake that these qualifiers would name. Only the lake knows whether it has it.
  std::optional<SchemaRef> find_lake_schema(const syntax::Qualifiers& qualifiers) const;
  std::vector<SchemaRef> schemas_of(const CatalogPtr& catalog) const;

  std::optional<FoundEntry> find(Namespace space, const syntax::Qualifiers& qualifiers,
                                 std::string_view name) const;
  /// Puts the entry into the schema, in place of any with its name.
  void put(const SchemaRef& schema, const EntryPtr& entry) const;
  /// The tables and views of a schema, sorted by name.
  std::vector<EntryPtr> relations_in(const SchemaRef& schema) const;
  /// The names of the tables and views that can be reached with these qualifiers, sorted, each once.
  std::vector<std::string> relation_names(const syntax::Qualifiers& qualifiers) const;

  /// Raises the error for a table that `find` has not found. `other_names` may be suggested too.
  [[noreturn]] void fail_unknown_table(const syntax::QualifiedName& name,
                                       std::vector<std::string> other_names = {}) const;
  [[noreturn]] void fail_unknown_schema(const syntax::Qualifiers& qualifiers) const;

 private:
  CatalogPtr find_catalog(std::string_view name) const;

  Transaction& transaction_;
  const CatalogsByName& catalogs_;
  std::vector<SchemaName> search_path_;
  /// The schemas to search for a name without qualifiers, which each call of a function needs.
  mutable std::vector<SchemaRef> unqualified_;
};

}  // namespace thresher
