#include "catalog/entry.h"

#include <algorithm>
#include <array>
#include <atomic>
#include "base/error.h"
#include "base/names.h"

namespace thresher {

TableEntry TableEntry::rewritten_as(MemoryTablePtr next) const {
  static std::atomic<uint64_t> last_id{0};
  return {schema, std::move(next), ++last_id};
}

std::string_view CatalogEntry::noun() const {
  static constexpr std::array kNouns{"schema", "table", "view", "view", "macro", "type", "sequence"};
  static_assert(kNouns.size() == std::variant_size_v<decltype(definition)>);
  return kNouns[definition.index()];
}

Namespace CatalogEntry::space() const {
  using enum Namespace;
  static constexpr std::array kSpaces{Schema, Relation, Relation, Relation, Macro, Type, Sequence};
  static_assert(kSpaces.size() == std::variant_size_v<decltype(definition)>);
  return kSpaces[definition.index()];
}

EntryPtr CatalogEntry::with(decltype(definition) next) const {
  return std::make_shared<const CatalogEntry>(name, std::move(next), comment);
}

EntryPtr find_entry(const CatalogSnapshot& snapshot, const EntryKey& key) {
  const EntryPtr* found = snapshot.find(key);
  return found != nullptr ? *found : nullptr;
}

std::vector<std::pair<EntryKey, EntryPtr>> entries_in(const CatalogSnapshot& snapshot,
                                                      const std::string& schema) {
  std::vector<std::pair<EntryKey, EntryPtr>> entries;
  snapshot.scan({schema, Namespace::Relation}, [&](const EntryKey& key, const EntryPtr& entry) {
    if (key.schema == schema) entries.emplace_back(key, entry);
    return key.schema == schema;
  });
  return entries;
}

EntryPtr referenced_table(const CatalogSnapshot& snapshot, const std::string& schema,
                          const TableSchema::Constraint& key) {
  EntryPtr table = find_entry(snapshot, {schema, Namespace::Relation, fold_case(key.referenced_table)});
  if (!table || table->as<TableEntry>() == nullptr)
    fail(ErrorKind::IO, "The foreign key \"{}\" refers to \"{}\", which is missing", key.name,
         key.referenced_table);
  return table;
}

std::vector<EntryPtr> tables_referring_to(const CatalogSnapshot& snapshot, const std::string& schema,
                                          std::string_view table) {
  std::vector<EntryPtr> tables;
  const auto refers = [&](const TableSchema::Constraint& constraint) { return constraint.refers_to(table); };
  snapshot.scan({schema, Namespace::Relation}, [&](const EntryKey& key, const EntryPtr& entry) {
    if (key.schema != schema || key.space != Namespace::Relation) return false;
    const auto* other = entry->as<TableEntry>();
    if (other != nullptr && std::ranges::any_of(other->schema->constraints, refers)) tables.push_back(entry);
    return true;
  });
  return tables;
}

}  // namespace thresher
