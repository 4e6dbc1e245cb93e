#include "catalog/catalog_view.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace thresher {

EntryKey SchemaRef::key_of(Namespace space, std::string_view entry_name) const {
  return {fold_case(name), space, fold_case(entry_name)};
}

CatalogView CatalogView::from_within(const SchemaRef& schema) const {
  if (schema.catalog->is_temporary()) return *this;
  std::vector<SchemaName> path{{schema.catalog->name(), schema.name},
                               {schema.catalog->name(), std::string(kMainSchema)}};
  for (const SchemaName& outer : search_path_) {
    const auto is_same = [&](const SchemaName& each) {
      return each.catalog == outer.catalog && each.schema == outer.schema;
    };
    if (std::ranges::none_of(path, is_same)) path.push_back(outer);
  }
  return {transaction_, catalogs_, std::move(path)};
}

CatalogPtr CatalogView::find_catalog(std::string_view name) const {
  const auto found = catalogs_.find(fold_case(name));
  return found != catalogs_.end() ? found->second : nullptr;
}

CatalogPtr CatalogView::catalog_named(const std::string& name) const {
  if (CatalogPtr catalog = find_catalog(name)) return catalog;
  std::vector<std::string> known;
  for (const auto& [key, catalog] : catalogs_) known.push_back(catalog->name());
  fail(ErrorKind::Catalog, "There is no database named \"{}\"{}", name, suggestion(name, known));
}

std::optional<SchemaRef> CatalogView::find_schema(const CatalogPtr& catalog, std::string_view name) const {
  const EntryPtr entry = catalog ? find_entry(transaction_.snapshot(catalog), {fold_case(name)}) : nullptr;
  return entry ? std::optional(SchemaRef{catalog, entry->name}) : std::nullopt;
}

std::optional<SchemaRef> CatalogView::find_lake_schema(const syntax::Qualifiers& qualifiers) const {
  const CatalogPtr named = qualifiers.empty() ? nullptr : find_catalog(qualifiers[0]);
  const CatalogPtr catalog = named || qualifiers.size() > 1 ? named : find_catalog(search_path_[0].catalog);
  if (!catalog || !catalog->lake() || qualifiers.size() > 2) return std::nullopt;
  if (qualifiers.size() > (named ? 1 : 0)) return SchemaRef{catalog, qualifiers.back()};
  const auto used = std::ranges::find(search_path_, catalog->name(), &SchemaName::catalog);
  return SchemaRef{catalog, used != search_path_.end() ? used->schema : std::string(kMainSchema)};
}

std::vector<SchemaRef> CatalogView::schemas_of(const CatalogPtr& catalog) const {
  std::vector<SchemaRef> schemas;
  transaction_.snapshot(catalog).scan({}, [&](const EntryKey& key, const EntryPtr& entry) {
    if (key.space == Namespace::Schema) schemas.push_back({catalog, entry->name});
    return true;
  });
  return schemas;
}

std::vector<SchemaRef> CatalogView::schemas_to_search(const syntax::Qualifiers& qualifiers) const {
  std::vector<SchemaRef> schemas;
  const auto add = [&](std::string_view catalog, std::string_view name) {
    const std::optional<SchemaRef> schema = find_schema(find_catalog(catalog), name);
    const auto is_same = [&](const SchemaRef& each) {
      return each.catalog == schema->catalog && each.name == schema->name;
    };
    if (schema && std::ranges::none_of(schemas, is_same)) schemas.push_back(*schema);
  };
  if (qualifiers.empty()) {
    add(kTemporaryCatalog, kMainSchema);
    for (const auto& [catalog, schema] : search_path_) add(catalog, schema);
    add(search_path_[0].catalog, kMainSchema);
  } else if (qualifiers.size() == 2) {
    add(qualifiers[0], qualifiers[1]);
  } else if (qualifiers.size() == 1) {
    const std::string& name = qualifiers[0];
    add(kTemporaryCatalog, name);
    for (const SchemaName& each : search_path_) add(each.catalog, name);
    if (!find_catalog(name)) return schemas;
    if (!schemas.empty()) {
      fail(ErrorKind::Catalog, "\"{0}\" is both a database and a schema. Write {0}.main or {1}.{0}", name,
           schemas[0].catalog->name());
    }
    for (const auto& [catalog, schema] : search_path_) {
      if (same_name(catalog, name)) add(catalog, schema);
    }
    add(name, kMainSchema);
  }
  return schemas;
}

SchemaRef CatalogView::schema_to_create_in(const syntax::Qualifiers& qualifiers) const {
  const CatalogPtr named = qualifiers.empty() ? current_catalog() : find_catalog(qualifiers[0]);
  for (const SchemaRef& schema : schemas_to_search(qualifiers)) {
    if (!schema.catalog->is_temporary() || schema.catalog == named) return schema;
  }
  fail_unknown_schema(qualifiers);
}

std::optional<FoundEntry> CatalogView::find(Namespace space, const syntax::Qualifiers& qualifiers,
                                            std::string_view name) const {
  if (qualifiers.empty() && unqualified_.empty()) unqualified_ = schemas_to_search({});
  const std::vector<SchemaRef> qualified =
      qualifiers.empty() ? std::vector<SchemaRef>() : schemas_to_search(qualifiers);
  for (const SchemaRef& schema : qualifiers.empty() ? unqualified_ : qualified) {
    if (EntryPtr entry = find_entry(transaction_.snapshot(schema.catalog), schema.key_of(space, name)))
      return FoundEntry{schema, std::move(entry)};
  }
  return std::nullopt;
}

void CatalogView::put(const SchemaRef& schema, const EntryPtr& entry) const {
  const Namespace space = entry->space();
  transaction_.put(schema.catalog, schema.key_of(space, space == Namespace::Schema ? "" : entry->name),
                   entry);
}

std::vector<EntryPtr> CatalogView::relations_in(const SchemaRef& schema) const {
  std::vector<EntryPtr> relations;
  for (auto& [key, entry] : entries_in(transaction_.snapshot(schema.catalog), fold_case(schema.name))) {
    if (key.space == Namespace::Relation) relations.push_back(std::move(entry));
  }
  return relations;
}

std::vector<std::string> CatalogView::relation_names(const syntax::Qualifiers& qualifiers) const {
  std::map<std::string, std::string> by_key;
  for (const SchemaRef& schema : schemas_to_search(qualifiers)) {
    for (const EntryPtr& entry : relations_in(schema)) by_key.emplace(fold_case(entry->name), entry->name);
  }
  std::vector<std::string> names;
  for (auto& [key, name] : by_key) names.push_back(std::move(name));
  return names;
}

void CatalogView::fail_unknown_table(const syntax::QualifiedName& name,
                                     std::vector<std::string> other_names) const {
  locate_errors(name.offset, [&] {
    if (name.qualifiers.size() == 1 && schemas_to_search(name.qualifiers).empty()) {
      fail(ErrorKind::Catalog, "There is no schema or database named \"{}\" (a file's name needs quotes)",
           name.qualifiers[0]);
    }
    if (schemas_to_search(name.qualifiers).empty()) fail_unknown_schema(name.qualifiers);
  });
  for (const auto& [key, catalog] : catalogs_) {
    for (const SchemaRef& schema : schemas_of(catalog)) {
      if (!find(Namespace::Relation, {catalog->name(), schema.name}, name.text)) continue;
      fail_at(name.offset, ErrorKind::Catalog,
              "There is no table or view named \"{0}\". Did you mean {1}.{2}.{0}?", name.text,
              catalog->name(), schema.name);
    }
  }
  std::ranges::move(relation_names(name.qualifiers), std::back_inserter(other_names));
  fail_at(name.offset, ErrorKind::Catalog, "There is no table or view named \"{}\"{}", name.text,
          suggestion(name.text, other_names));
}

void CatalogView::fail_unknown_schema(const syntax::Qualifiers& qualifiers) const {
  if (qualifiers.size() > 2) fail(ErrorKind::Catalog, "The name of a schema has at most two parts");
  std::vector<std::string> known;
  for (const SchemaRef& schema :
       schemas_of(qualifiers.size() == 2 ? catalog_named(qualifiers[0]) : current_catalog()))
    known.push_back(schema.name);
  const std::string& name = qualifiers.empty() ? search_path_[0].schema : qualifiers.back();
  fail(ErrorKind::Catalog, "There is no schema {}named \"{}\"{}",
       qualifiers.size() == 1 ? "or database " : "", name, suggestion(name, known));
}

}  // namespace thresher
