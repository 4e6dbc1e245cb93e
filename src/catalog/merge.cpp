#include "catalog/merge.h"

#include <fmt/core.h>

#include "base/names.h"

namespace thresher {

namespace {

/// Combines two later versions of a table, if at least one of them has only appended rows. Otherwise null.
EntryPtr merge_versions(const EntryPtr& base_entry, const EntryPtr& our_entry, const EntryPtr& their_entry) {
  if (!base_entry || !our_entry || !their_entry) return nullptr;
  const auto* base = base_entry->as<TableEntry>();
  const auto* ours = our_entry->as<TableEntry>();
  const auto* theirs = their_entry->as<TableEntry>();
  if (!base || !ours || !theirs || ours->schema != base->schema || theirs->schema != base->schema)
    return nullptr;
  const bool we_appended = ours->rewrite_id == base->rewrite_id;
  if (!we_appended && theirs->rewrite_id != base->rewrite_id) return nullptr;
  const TableEntry& kept = we_appended ? *theirs : *ours;
  const TableEntry& appender = we_appended ? *ours : *theirs;
  return our_entry->with(kept.appended_to(kept.rows->with_appended(*appender.rows, base->rows->row_count())));
}

/// Whether `entry` is `base`, a sequence, at another position.
bool has_only_advanced(const EntryPtr& base, const EntryPtr& entry) {
  const auto* before = base ? base->as<SequenceEntry>() : nullptr;
  const auto* after = entry ? entry->as<SequenceEntry>() : nullptr;
  return before && after && before->id == after->id && base->comment == entry->comment;
}

/// `changed`, which may be null, at the position of `advanced` if that is the same sequence and further.
EntryPtr with_further_position(const EntryPtr& changed, const EntryPtr& advanced) {
  const auto* kept = changed ? changed->as<SequenceEntry>() : nullptr;
  const SequenceEntry& other = *advanced->as<SequenceEntry>();
  return kept && kept->id == other.id && other.position.changes > kept->position.changes
             ? changed->with(other)
             : changed;
}

const TableSchema* schema_in(const EntryPtr& entry) {
  const auto* table = entry ? entry->as<TableEntry>() : nullptr;
  return table != nullptr ? table->schema.get() : nullptr;
}

std::string conflict_about(const CatalogEntry& entry) {
  return fmt::format("the {} \"{}\"", entry.noun(), entry.name);
}

/// Finds a schema that one side has dropped while the other has put something into it.
std::optional<std::string> find_schema_conflict(const CatalogChanges& changes, const EntryKey& key,
                                                const CatalogSnapshot& latest) {
  const EntryKey schema_key{key.schema};
  const EntryPtr schema = find_entry(changes.base, schema_key);
  if (!schema) return std::nullopt;
  if (find_entry(latest, schema_key) != schema) return conflict_about(*schema);
  if (key != schema_key) return std::nullopt;
  for (const auto& [other, entry] : entries_in(latest, key.schema)) {
    if (!changes.keys.contains(other)) return conflict_about(*schema);
  }
  return std::nullopt;
}

/// For a table that we have created, altered or dropped, finds one at the other end of a foreign key that
/// others have created, altered or dropped.
std::optional<std::string> find_reference_conflict(const CatalogChanges& changes, const EntryKey& key,
                                                   const CatalogSnapshot& latest) {
  const TableSchema* ours = schema_in(find_entry(changes.current, key));
  if (ours == schema_in(find_entry(changes.base, key))) return std::nullopt;
  std::vector<std::string> names;
  for (const EntryPtr& table : tables_referring_to(latest, key.schema, key.name))
    names.push_back(table->name);
  for (size_t i = 0; ours != nullptr && i < ours->constraints.size(); ++i)
    names.push_back(ours->constraints[i].referenced_table);
  for (const std::string& name : names) {
    const EntryKey other{key.schema, Namespace::Relation, fold_case(name)};
    if (schema_in(find_entry(latest, other)) != schema_in(find_entry(changes.base, other)))
      return fmt::format("the table \"{}\"", name);
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> merge_changes(const CatalogChanges& changes, CatalogSnapshot& latest,
                                         const MergeCheck& check) {
  if (latest.is_copy_of(changes.base)) {
    latest = changes.current;
    return std::nullopt;
  }
  const CatalogSnapshot committed = latest;
  for (const EntryKey& key : changes.keys) {
    const EntryPtr base = find_entry(changes.base, key);
    EntryPtr ours = find_entry(changes.current, key);
    if (ours == base) continue;
    if (auto conflict = find_schema_conflict(changes, key, committed)) return conflict;
    if (auto conflict = find_reference_conflict(changes, key, committed)) return conflict;
    const EntryPtr theirs = find_entry(committed, key);
    if (has_only_advanced(base, ours)) {
      ours = with_further_position(theirs, ours);
    } else if (has_only_advanced(base, theirs)) {
      ours = with_further_position(ours, theirs);
    } else if (theirs != base) {
      ours = merge_versions(base, ours, theirs);
      if (!ours) return conflict_about(base ? *base : *theirs);
    }
    ours ? latest.set(key, std::move(ours)) : latest.erase(key);
  }
  return check ? check(changes, committed, latest) : std::nullopt;
}

}  // namespace thresher
