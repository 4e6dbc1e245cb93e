#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include <map>
#include <optional>
#include "base/persistent_map.h"
#include "catalog/sequence.h"
#include "catalog/table_schema.h"
#include "storage/memory_table.h"
#include "syntax/tree.h"

namespace thresher {

struct TableEntry {
  /// The versions of a table share this object until it is altered, and no other table has it.
  std::shared_ptr<const TableSchema> schema;
  MemoryTablePtr rows;
  /// Replaced by each UPDATE and DELETE. So of two versions that share it, the later has only appended rows.
  uint64_t rewrite_id = 0;

  TableEntry appended_to(MemoryTablePtr next) const { return {schema, std::move(next), rewrite_id}; }
  TableEntry rewritten_as(MemoryTablePtr next) const;
};

/// A view looks up its tables and files at each use.
struct ViewEntry {
  syntax::QueryPtr query;
  /// New names for the first columns.
  std::vector<syntax::Identifier> column_names;
  /// The query as it was written. Empty if it holds data or functions of the host program.
  std::string text;
  /// By case-folded name.
  std::map<std::string, std::string> column_comments;
};

/// Data that the host program owns. To SQL it is a view.
struct RegisteredEntry {
  TablePtr table;
};

struct SchemaEntry {};

/// Within a schema, a name may be used once in each of these.
enum class Namespace : uint8_t {
  /// Holds the entry of the schema itself, whose key has an empty name.
  Schema,
  /// Tables, views and registered data.
  Relation,
  Macro,
  Type,
  Sequence,
};

/// One object in a catalog. It never changes: a write puts a new entry in its place.
struct CatalogEntry {
  /// In the case in which it was created.
  std::string name;
  std::variant<SchemaEntry, TableEntry, ViewEntry, RegisteredEntry, syntax::Macro, LogicalType, SequenceEntry>
      definition;
  std::optional<std::string> comment;

  template <typename Definition>
  const Definition* as() const {
    return std::get_if<Definition>(&definition);
  }
  /// "table", "view" and so on.
  std::string_view noun() const;
  Namespace space() const;
  /// The same name and comment for another version of the object.
  std::shared_ptr<const CatalogEntry> with(decltype(definition) next) const;
};

using EntryPtr = std::shared_ptr<const CatalogEntry>;

/// Both names are case-folded. The keys of one schema are consecutive, and its own comes first.
struct EntryKey {
  std::string schema;
  Namespace space = Namespace::Schema;
  std::string name;

  auto operator<=>(const EntryKey&) const = default;
};

/// All of a catalog at one moment.
using CatalogSnapshot = PersistentMap<EntryKey, EntryPtr>;

/// Null if there is none.
EntryPtr find_entry(const CatalogSnapshot& snapshot, const EntryKey& key);
/// The entries in a schema, whose name is case-folded, apart from its own.
std::vector<std::pair<EntryKey, EntryPtr>> entries_in(const CatalogSnapshot& snapshot,
                                                      const std::string& schema);

/// The table that a foreign key in this schema refers to. Raises if a damaged file lacks it.
EntryPtr referenced_table(const CatalogSnapshot& snapshot, const std::string& schema,
                          const TableSchema::Constraint& key);
/// The tables of a schema, whose name is case-folded, that have a foreign key to the table of this name.
std::vector<EntryPtr> tables_referring_to(const CatalogSnapshot& snapshot, const std::string& schema,
                                          std::string_view table);

}  // namespace thresher
