#include "formats/files/lake_tables.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"

namespace thresher {

namespace {

constexpr std::string_view kIcebergFolder = "metadata";
constexpr std::pair<std::string_view, std::string_view> kLogFolders[] = {
    {"_delta_log", "Delta"}, {kIcebergFolder, "Iceberg"}, {".hoodie", "Hudi"}};

bool is_iceberg_metadata(const FileEntry& file) {
  return file.name().ends_with(".metadata.json") || file.name().ends_with(".metadata.json.gz");
}

}  // namespace

void LakeTable::refuse() const {
  const std::string path = folder.empty() ? "." : folder;
  fail(ErrorKind::NotImplemented,
       "Not supported: reading the files of the {} table '{}', which also have rows that were deleted or "
       "replaced. {}To read some of them all the same, give a list of their paths",
       format, path, format == "Hudi" ? "" : fmt::format("FROM '{}' reads the table. ", path));
}

std::optional<LakeTable> find_lake_table(
    const std::string& folder, const std::vector<FileEntry>& entries,
    const std::function<std::vector<FileEntry>(const std::string&)>& list) {
  for (const FileEntry& entry : entries) {
    for (const auto& [name, format] : kLogFolders) {
      if (entry.kind != FileEntry::Kind::Folder || entry.name() != name) continue;
      if (name != kIcebergFolder || std::ranges::any_of(list(entry.path), is_iceberg_metadata))
        return LakeTable{format, folder};
    }
  }
  return std::nullopt;
}

std::optional<LakeTable> find_lake_table_above(Store& store, std::string folder) {
  const auto is_inner = [&] {
    const std::string_view name = std::string_view(folder).substr(folder.rfind('/') + 1);
    return name == "data" || name.find('=') != std::string_view::npos;
  };
  // The name of a bucket is that of no folder.
  while (is_inner() && !folder.substr(0, folder.rfind('/') + 1).ends_with("//")) {
    const size_t slash = folder.rfind('/');
    folder.resize(slash == std::string::npos ? 0 : std::max<size_t>(slash, 1));
    std::vector<FileEntry> logs;
    try {
      for (const auto& [name, format] : kLogFolders) logs.push_back(store.look_up(join_path(folder, name)));
      if (auto table =
              find_lake_table(folder, logs, [&](const std::string& log) { return store.list(log, false); }))
        return table;
    } catch (const Error& error) {
      // The user may have access to nothing but the folder that was named.
      if (error.kind() != ErrorKind::IO) throw;
      break;
    }
  }
  return std::nullopt;
}

void refuse_plain_files_in(Store& store, const std::string& folder) {
  const auto list = [&](const std::string& path) { return store.list(path, false); };
  std::optional<LakeTable> table = find_lake_table(folder, list(folder), list);
  if (!table) table = find_lake_table_above(store, folder.substr(0, folder.find_last_not_of('/') + 1));
  if (!table) return;
  fail(ErrorKind::IO, "Cannot write plain files into the {} table '{}'. {}Remove its folder to replace it",
       table->format, table->folder.empty() ? "." : table->folder,
       table->format == "Hudi" ? ""
                               : fmt::format("FORMAT {} writes to the table. ", fold_case(table->format)));
}

}  // namespace thresher
