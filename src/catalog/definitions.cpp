#include "catalog/definitions.h"

#include <algorithm>
#include <array>
#include "base/error.h"
#include "base/names.h"
#include "catalog/alterations.h"
#include "syntax/parser.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

using syntax::ObjectKind;
using syntax::OnConflict;

Namespace namespace_of(ObjectKind kind) {
  switch (kind) {
    case ObjectKind::Table:
    case ObjectKind::Index:
    case ObjectKind::View: return Namespace::Relation;
    case ObjectKind::Macro: return Namespace::Macro;
    case ObjectKind::Type: return Namespace::Type;
    case ObjectKind::Sequence: return Namespace::Sequence;
    case ObjectKind::Schema: return Namespace::Schema;
  }
  __builtin_unreachable();
}

/// For an entry in the kind's namespace.
bool has_kind(const CatalogEntry& entry, ObjectKind kind) {
  return (entry.as<TableEntry>() != nullptr) == (kind == ObjectKind::Table);
}

SchemaRef temporary_schema(const CatalogView& view) {
  return {view.catalog_named(std::string(kTemporaryCatalog)), std::string(kMainSchema)};
}

CatalogPtr catalog_of_schema(const CatalogView& view, const syntax::QualifiedName& name) {
  if (name.qualifiers.size() > 1) fail(ErrorKind::Catalog, "The name of a schema has at most two parts");
  return name.qualifiers.empty() ? view.current_catalog() : view.catalog_named(name.qualifiers[0]);
}

void remove_schema(Transaction& transaction, const SchemaRef& schema, bool cascades) {
  const std::string key = fold_case(schema.name);
  if (key == kMainSchema) fail(ErrorKind::Catalog, "The schema main cannot be dropped");
  for (auto& [inside, entry] : entries_in(transaction.snapshot(schema.catalog), key)) {
    if (!cascades) {
      fail(ErrorKind::Catalog,
           "The schema \"{}\" still has the {} \"{}\". DROP SCHEMA ... CASCADE drops all that it has",
           schema.name, entry->noun(), entry->name);
    }
    transaction.put(schema.catalog, std::move(inside), nullptr);
  }
  transaction.put(schema.catalog, {key}, nullptr);
}

void drop_schema(const CatalogView& view, const syntax::Drop& drop) {
  const CatalogPtr catalog = catalog_of_schema(view, drop.name);
  if (const std::optional<SchemaRef> schema = view.find_schema(catalog, drop.name.text)) {
    remove_schema(view.transaction(), *schema, drop.cascades);
  } else if (!drop.if_exists) {
    view.fail_unknown_schema({catalog->name(), drop.name.text});
  }
}

/// Raises if another table has a foreign key to this one.
void refuse_if_referenced(Transaction& transaction, const SchemaRef& schema, const CatalogEntry& table) {
  for (const EntryPtr& other :
       tables_referring_to(transaction.snapshot(schema.catalog), fold_case(schema.name), table.name)) {
    if (same_name(other->name, table.name)) continue;
    fail(ErrorKind::Catalog,
         "The table \"{}\" cannot be dropped, because \"{}\" has a foreign key to it. Drop that table or its "
         "constraint first",
         table.name, other->name);
  }
}

bool has_default_from(const CatalogView& view, const TableSchema& table, const EntryPtr& sequence) {
  bool is_found = false;
  const auto look = [&](const syntax::ExpressionPtr& part) {
    const auto* call = part->as<syntax::Call>();
    const auto* text = call != nullptr && call->name == "nextval" && call->arguments.size() == 1
                           ? call->arguments[0]->as<syntax::Literal>()
                           : nullptr;
    if (text != nullptr && text->kind == syntax::Literal::Kind::String) {
      const syntax::QualifiedName name = parse_object_name(text->text);
      const std::optional<FoundEntry> found = view.find(Namespace::Sequence, name.qualifiers, name.text);
      is_found |= found && found->entry == sequence;
    }
    return true;
  };
  for (const TableSchema::Column& column : table.columns) {
    if (column.default_value) syntax::walk(column.default_value, look);
  }
  return is_found;
}

void drop_from_schema(const CatalogView& view, const FoundEntry& found) {
  const CatalogEntry& entry = *found.entry;
  if (entry.as<TableEntry>() != nullptr) refuse_if_referenced(view.transaction(), found.schema, entry);
  view.transaction().put(found.schema.catalog, found.schema.key_of(entry.space(), entry.name), nullptr);
}

void drop_object(const CatalogView& view, const syntax::Drop& drop) {
  const std::optional<FoundEntry> found = find_object(view, drop.kind, drop.name, drop.if_exists);
  if (!found) return;
  if (drop.kind == ObjectKind::Sequence) {
    for (const FoundEntry& table : tables_drawing_from(view, *found)) {
      if (!drop.cascades) {
        fail(ErrorKind::Catalog,
             "The sequence \"{}\" gives a default of the table \"{}\". Drop the default first, or with "
             "CASCADE "
             "the table too",
             found->entry->name, table.entry->name);
      }
      drop_from_schema(view, table);
    }
  }
  drop_from_schema(view, *found);
}

void drop_index(const CatalogView& view, const syntax::Drop& drop) {
  const std::optional<FoundEntry> found = find_table_of_index(view, drop.name, drop.if_exists);
  if (!found) return;
  view.transaction().check_writable(found->schema.catalog);
  TableSchema schema = *found->entry->as<TableEntry>()->schema;
  std::erase_if(schema.indexes, [&](const auto& index) { return same_name(index.name, drop.name.text); });
  view.put(found->schema, with_schema(*found->entry, std::move(schema)));
}

}  // namespace

NewEntry::NewEntry(const CatalogView& view, ObjectKind kind, const syntax::QualifiedName& name,
                   bool is_temporary, OnConflict on_conflict)
    : transaction_(view.transaction()), space_(namespace_of(kind)), name_(name.text) {
  const auto is_taken_in = [&](const SchemaRef& schema) {
    const EntryPtr entry = find_entry(transaction_.snapshot(schema.catalog), schema.key_of(space_, name_));
    if (!entry) return false;
    is_ignored_ = on_conflict == OnConflict::Ignore;
    if (is_ignored_) return true;
    if (on_conflict != OnConflict::Replace || !has_kind(*entry, kind))
      fail(ErrorKind::Catalog, "A {} named \"{}\" already exists", entry->noun(), entry->name);
    if (kind == ObjectKind::Table) refuse_if_referenced(transaction_, schema, *entry);
    return true;
  };
  locate_errors(name.offset, [&] {
    const SchemaRef temporary = temporary_schema(view);
    if (is_temporary) {
      const std::vector<SchemaRef> named = view.schemas_to_search(name.qualifiers);
      if (named.empty() || named[0].catalog != temporary.catalog)
        fail(ErrorKind::Catalog, "A temporary object can only be in the schema temp.main");
    }
    schema_ = is_temporary ? temporary : view.schema_to_create_in(name.qualifiers);
    // Under the name that it is given, the new object could not be reached behind a temporary one.
    if (name.qualifiers.empty() && schema_.catalog != temporary.catalog && is_taken_in(temporary))
      hiding_ = temporary;
    if (!is_ignored_) is_taken_in(schema_);
    if (!is_ignored_) transaction_.check_writable(schema_.catalog);
  });
}

void NewEntry::create(decltype(CatalogEntry::definition) definition) const {
  if (is_ignored_) return;
  if (hiding_) transaction_.put(hiding_->catalog, hiding_->key_of(space_, name_), nullptr);
  transaction_.put(schema_.catalog, schema_.key_of(space_, name_),
                   std::make_shared<const CatalogEntry>(name_, std::move(definition)));
}

void create_schema(const CatalogView& view, const syntax::CreateSchema& create) {
  const std::string& name = create.name.text;
  locate_errors(create.name.offset, [&] {
    const CatalogPtr catalog = catalog_of_schema(view, create.name);
    const std::optional<SchemaRef> existing = view.find_schema(catalog, name);
    const bool is_system = same_name(name, kInformationSchema);
    if ((existing || is_system) && create.on_conflict == OnConflict::Ignore) return;
    if (is_system || (existing && create.on_conflict == OnConflict::Fail))
      fail(ErrorKind::Catalog, "A schema named \"{}\" already exists", name);
    if (catalog->is_temporary()) fail(ErrorKind::Catalog, "The database temp has only the schema main");
    if (existing) remove_schema(view.transaction(), *existing, false);
    view.transaction().put(catalog, {fold_case(name)},
                           std::make_shared<const CatalogEntry>(name, SchemaEntry{}));
  });
}

void drop_entry(const CatalogView& view, const syntax::Drop& drop) {
  locate_errors(drop.name.offset, [&] {
    if (drop.kind == ObjectKind::Index) return drop_index(view, drop);
    drop.kind == ObjectKind::Schema ? drop_schema(view, drop) : drop_object(view, drop);
  });
}

std::optional<FoundEntry> find_object(const CatalogView& view, ObjectKind kind,
                                      const syntax::QualifiedName& name, bool if_exists) {
  static constexpr std::array kNouns{"table", "view", "macro", "type", "schema", "sequence"};
  const Namespace space = namespace_of(kind);
  const char* noun = kNouns.at(static_cast<size_t>(kind));
  std::optional<FoundEntry> found = view.find(space, name.qualifiers, name.text);
  if (!found && if_exists) return std::nullopt;
  if (!found && space == Namespace::Relation) view.fail_unknown_table(name);
  if (!found) fail_at(name.offset, ErrorKind::Catalog, "There is no {} named \"{}\"", noun, name.text);
  if (!has_kind(*found->entry, kind))
    fail_at(name.offset, ErrorKind::Catalog, "\"{}\" is a {}, not a {}", name.text, found->entry->noun(),
            noun);
  return found;
}

std::optional<FoundEntry> find_table_of_index(const CatalogView& view, const syntax::QualifiedName& index,
                                              bool if_exists) {
  const auto is_named = [&](const TableSchema::Index& each) { return same_name(each.name, index.text); };
  for (const SchemaRef& schema : view.schemas_to_search(index.qualifiers)) {
    for (const EntryPtr& entry : view.relations_in(schema)) {
      const auto* table = entry->as<TableEntry>();
      if (table != nullptr && std::ranges::any_of(table->schema->indexes, is_named))
        return FoundEntry{schema, entry};
    }
  }
  if (!if_exists) fail_at(index.offset, ErrorKind::Catalog, "There is no index named \"{}\"", index.text);
  return std::nullopt;
}

syntax::QualifiedName parse_object_name(std::string_view text) {
  try {
    if (std::vector<syntax::QualifiedName> names = syntax::parse_names(text); names.size() == 1)
      return names[0];
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::Parser) throw;
  }
  // A keyword, or a name with spaces, needs no second pair of quotes.
  return {std::string(text)};
}

std::vector<FoundEntry> tables_drawing_from(const CatalogView& view, const FoundEntry& sequence) {
  std::vector<FoundEntry> tables;
  for (const SchemaRef& schema : view.schemas_of(sequence.schema.catalog)) {
    const CatalogView within = view.from_within(schema);
    for (const EntryPtr& entry : view.relations_in(schema)) {
      const auto* table = entry->as<TableEntry>();
      if (table != nullptr && has_default_from(within, *table->schema, sequence.entry))
        tables.push_back({schema, entry});
    }
  }
  return tables;
}

}  // namespace thresher
