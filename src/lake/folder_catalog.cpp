#include "lake/folder_catalog.h"

#include <algorithm>

#include "base/names.h"
#include "formats/files/lake_tables.h"
#include "lake/delta/delta_table.h"
#include "lake/iceberg/iceberg_folder.h"

namespace thresher::lake {

namespace {

constexpr std::string_view kRootSchema = "main";

std::string folder_below(const std::string& folder, const std::string& name) {
  if (name.empty() || name.starts_with('.') || name.find_first_of("/*") != std::string::npos)
    fail(ErrorKind::Catalog, "\"{}\" cannot be the name of a folder in '{}'", name, folder);
  return join_path(folder, name);
}

class FolderCatalog final : public TableCatalog {
 public:
  FolderCatalog(Format format, std::string root, std::optional<std::string> sole_name)
      : format_(format), root_(std::move(root)), sole_name_(std::move(sole_name)) {}

  TableHomePtr table(const std::string& schema, const std::string& name) const override {
    if (sole_name_ && schema == kRootSchema && same_name(name, *sole_name_)) return sole_table();
    refuse_if_sole();
    return folder_table(format_, folder_below(folder_of(schema), name));
  }
  TableHomePtr sole_table() const override { return sole_name_ ? folder_table(format_, root_) : nullptr; }

  std::vector<std::string> schemas(FileAccess& access) const override {
    std::vector<std::string> names =
        sole_name_ ? std::vector<std::string>() : folders_in(root_, false, access);
    names.emplace_back(kRootSchema);
    return names;
  }
  std::vector<std::string> tables(const std::string& schema, FileAccess& access) const override {
    return sole_name_ ? std::vector{*sole_name_} : folders_in(folder_of(schema), true, access);
  }

  bool create_schema(const std::string& schema, FileAccess& access) const override {
    refuse_if_sole();
    if (std::ranges::count(schemas(access), schema) > 0) return false;
    access.stores().of(root_)->make_folder(folder_of(schema));
    return true;
  }
  bool drop_schema(const std::string& schema, FileAccess& /*access*/) const override {
    fail(ErrorKind::NotImplemented, "Not supported: dropping the schema in '{}'. Remove that folder",
         folder_of(schema));
  }

 private:
  void refuse_if_sole() const {
    if (sole_name_)
      fail(ErrorKind::Catalog, "'{}' is one table, \"{}\", and holds no others", root_, *sole_name_);
  }

  std::string folder_of(const std::string& schema) const {
    return schema == kRootSchema ? root_ : folder_below(root_, schema);
  }

  std::vector<std::string> folders_in(const std::string& folder, bool wants_tables,
                                      FileAccess& access) const {
    std::vector<std::string> names;
    for (const FileEntry& entry : access.stores().of(folder)->list(folder, false)) {
      if (entry.kind != FileEntry::Kind::Folder || entry.name().starts_with('.')) continue;
      const std::optional<Format> format = format_of_folder(entry.path, access.stores());
      if (wants_tables ? format == format_ : !format) names.emplace_back(entry.name());
    }
    return names;
  }

  const Format format_;
  const std::string root_;
  const std::optional<std::string> sole_name_;
};

}  // namespace

TableHomePtr folder_table(Format format, const std::string& folder) {
  return (format == Format::Delta ? delta_folder : iceberg_folder)(table_path(folder));
}

std::optional<Format> format_of_folder(const std::string& path, Stores& stores) {
  if (stores.look_up(path).kind != FileEntry::Kind::Folder) return std::nullopt;
  const std::shared_ptr<Store> store = stores.of(path);
  const auto list = [&](const std::string& folder) { return store->list(folder, false); };
  const std::optional<LakeTable> table = find_lake_table(path, list(path), list);
  if (!table || (table->format != "Delta" && table->format != "Iceberg")) return std::nullopt;
  return table->format == "Delta" ? Format::Delta : Format::Iceberg;
}

std::shared_ptr<TableCatalog> make_folder_catalog(Format format, const std::string& folder,
                                                  const std::string& name, Stores& stores) {
  const std::string root = absolute_path(table_path(folder));
  const bool is_table = format_of_folder(root, stores).has_value();
  return std::make_shared<FolderCatalog>(format, root, is_table ? std::optional(name) : std::nullopt);
}

}  // namespace thresher::lake
