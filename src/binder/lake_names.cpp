#include "binder/lake_names.h"

#include <filesystem>

#include "base/names.h"
#include "formats/files/open_files.h"
#include "lake/folder_catalog.h"
#include "syntax/parser.h"

namespace thresher {

namespace {

/// Null unless that is the name of an attached lake.
CatalogPtr attached_lake(std::string_view name, const CatalogView& catalog) {
  const auto found = catalog.catalogs().find(fold_case(name));
  return found != catalog.catalogs().end() && found->second->lake() ? found->second : nullptr;
}

/// Text with quotes is read as in a statement. Otherwise any character may be in a name, and all between the
/// first dot and the last is the schema.
syntax::QualifiedName split_name(const std::string& text) {
  if (text.find('"') != std::string::npos) {
    std::vector<syntax::QualifiedName> names = syntax::parse_names(text);
    if (names.size() != 1) fail(ErrorKind::Binder, "'{}' is not the name of one table", text);
    return std::move(names[0]);
  }
  const size_t first = text.find('.');
  const size_t last = text.rfind('.');
  syntax::QualifiedName name{text.substr(last + 1)};
  if (first != std::string::npos) name.qualifiers.push_back(text.substr(0, first));
  if (last != first) name.qualifiers.push_back(text.substr(first + 1, last - first - 1));
  return name;
}

}  // namespace

std::optional<LakeName> find_in_lake(const syntax::QualifiedName& name, const CatalogView& catalog) {
  if (const CatalogPtr named = name.qualifiers.empty() ? attached_lake(name.text, catalog) : nullptr) {
    if (lake::TableHomePtr home = named->lake()->sole_table())
      return LakeName{{named, std::string(kMainSchema)}, name.text, std::move(home)};
  }
  const std::optional<SchemaRef> schema = catalog.find_lake_schema(name.qualifiers);
  if (!schema) return std::nullopt;
  return LakeName{*schema, name.text, schema->catalog->lake()->table(schema->name, name.text)};
}

std::optional<LakeName> find_in_lake(const std::string& text, const CatalogView& catalog) {
  const bool may_be_name = text.starts_with('"') || attached_lake(text.substr(0, text.find('.')), catalog);
  if (!may_be_name || text.find('/') != std::string::npos) return std::nullopt;
  const syntax::QualifiedName name = split_name(text);
  if (!attached_lake(name.qualifiers.empty() ? name.text : name.qualifiers[0], catalog)) return std::nullopt;
  return find_in_lake(name, catalog);
}

LakeName lake_at_path(lake::Format format, const std::string& path, const CatalogView& catalog) {
  return {{catalog.catalog_named(std::string(kTemporaryCatalog)), std::string(kMainSchema)},
          std::filesystem::path(lake::table_path(path)).stem(),
          lake::folder_table(format, path)};
}

std::optional<LakeName> find_lake_target(const syntax::QualifiedName& name, const BindContext& context) {
  if (!name.is_path) {
    std::optional<LakeName> found = find_in_lake(name, context.catalog);
    return found && !context.catalog.find(Namespace::Relation, name.qualifiers, name.text) ? found
                                                                                           : std::nullopt;
  }
  const std::optional<lake::Format> format =
      lake::format_of_folder(lake::table_path(name.text), context.files.access().stores());
  if (format) return lake_at_path(*format, name.text, context.catalog);
  fail_at(
      name.offset, ErrorKind::Catalog,
      "'{}' is not the folder of a Delta or an Iceberg table. COPY with FORMAT delta or iceberg makes one",
      name.text);
}

}  // namespace thresher
