#pragma once

#include "catalog/catalog_view.h"

namespace thresher {

// CREATE and DROP, as changes to the view's transaction. Their errors point at the name.

/// The place of an object that is about to be created. It is found before the object's rows are computed, so
/// that a taken name fails at once.
class NewEntry {
 public:
  /// Raises if the name is taken and `on_conflict` does not allow for that. OR REPLACE cannot put a table in
  /// the place of a view, nor the reverse.
  NewEntry(const CatalogView& view, syntax::ObjectKind kind, const syntax::QualifiedName& name,
           bool is_temporary, syntax::OnConflict on_conflict);

  /// Whether IF NOT EXISTS has found the name taken, so that there is nothing to do.
  bool is_ignored() const { return is_ignored_; }
  const SchemaRef& schema() const { return schema_; }
  /// Does nothing if the entry is ignored.
  void create(decltype(CatalogEntry::definition) definition) const;

 private:
  Transaction& transaction_;
  const Namespace space_;
  const std::string name_;
  SchemaRef schema_;
  /// The schema of a temporary object that would hide the new one, and so is replaced by it.
  std::optional<SchemaRef> hiding_;
  bool is_ignored_ = false;
};

void create_schema(const CatalogView& view, const syntax::CreateSchema& create);

/// A schema holds on to its objects, a foreign key to its table, and a default to its sequence. Views and
/// macros look names up when they are used, and tables copy their types.
void drop_entry(const CatalogView& view, const syntax::Drop& drop);

/// An existing object of a schema, other than an index. If there is none, it raises unless `if_exists`.
std::optional<FoundEntry> find_object(const CatalogView& view, syntax::ObjectKind kind,
                                      const syntax::QualifiedName& name, bool if_exists = false);
/// The table that has the index, likewise.
std::optional<FoundEntry> find_table_of_index(const CatalogView& view, const syntax::QualifiedName& index,
                                              bool if_exists = false);

/// Reads a name that is given as a string, as to `nextval`.
syntax::QualifiedName parse_object_name(std::string_view text);
/// The tables of a sequence's catalog that have a default from it.
std::vector<FoundEntry> tables_drawing_from(const CatalogView& view, const FoundEntry& sequence);

}  // namespace thresher
