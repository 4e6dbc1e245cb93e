#include "lake/iceberg/iceberg_folder.h"

#include <algorithm>
#include <filesystem>

#include "lake/iceberg/iceberg_home.h"
#include "lake/iceberg/iceberg_metadata.h"
#include "stores/http/document.h"

namespace thresher::lake {

namespace {

int64_t highest_id_in(const Tree& type) {
  int64_t highest = 0;
  for (size_t i = 0; i < type.items().size(); ++i) {
    const bool is_id = type.is_object() && (type.keys()[i] == "id" || type.keys()[i].ends_with("-id"));
    highest = std::max(highest, is_id ? type.items()[i].integer() : highest_id_in(type.items()[i]));
  }
  return highest;
}

/// Does to the metadata what a catalog does for an update of the kinds that we make.
void apply_update(const Tree& update, Tree& table) {
  const std::string_view action = update["action"].text();
  if (action == "add-schema") {
    table.member("schemas").append(update["schema"]);
    table.member("last-column-id") = update["last-column-id"];
  } else if (action == "set-current-schema") {
    table.member("current-schema-id") = Tree(table["schemas"].items().back()["schema-id"]);
  } else if (action == "add-snapshot") {
    const Tree& snapshot = update["snapshot"];
    table.member("snapshots").append(snapshot);
    table.member("last-sequence-number") = snapshot["sequence-number"];
    table.member("last-updated-ms") = snapshot["timestamp-ms"];
    if (snapshot["first-row-id"])
      table.member("next-row-id") = snapshot["first-row-id"].integer() + snapshot["added-rows"].integer();
  } else {
    const Tree& id = update["snapshot-id"];
    Tree entry = Tree::object({{"timestamp-ms", table["last-updated-ms"]}, {"snapshot-id", id}});
    table.member("snapshot-log").append(std::move(entry));
    table.member("current-snapshot-id") = id;
    Tree& branch = table.member("refs").member("main");
    branch.member("snapshot-id") = id;
    branch.member("type") = "branch";
  }
}

bool is_same_place(const std::string& left, const std::string& right) {
  if (!scheme_of(left).empty() || !scheme_of(right).empty()) {
    // Hadoop has schemes of its own for the same stores.
    return left.substr(scheme_of(left).size()) == right.substr(scheme_of(right).size());
  }
  std::error_code missing;
  return left == right || std::filesystem::equivalent(left, right, missing);
}

class IcebergFolder final : public IcebergHome {
 public:
  explicit IcebergFolder(const std::string& folder) : IcebergHome(folder) {}

  std::optional<SnapshotRequest> locate(FileAccess& access) const override {
    const auto is_metadata = [](const FileEntry& file) {
      return file.name().find(".metadata.json") != std::string_view::npos;
    };
    if (std::ranges::none_of(access.stores().of(folder_)->list(folder_, false), is_metadata))
      return std::nullopt;
    return SnapshotRequest{name};
  }

  SnapshotRequest stage(const Tree& creation, FileAccess& access) const override {
    constexpr int64_t kNoPartitionId = 999;
    require_unused_folder(name, access);
    const int64_t version = creation["properties"]["format-version"].integer();
    Tree properties = Tree::object({});
    for (const std::string& key : creation["properties"].keys()) {
      if (key != "format-version") properties.member(key) = creation["properties"][key];
    }
    const Tree table = Tree::object(
        {{"format-version", version},
         {"table-uuid", unique_uuid()},
         {"location", absolute_path(name)},
         {"last-sequence-number", 0},
         {"last-updated-ms", milliseconds_now()},
         {"last-column-id", highest_id_in(creation["schema"])},
         {"current-schema-id", 0},
         {"schemas", Tree::array({creation["schema"]})},
         {"default-spec-id", 0},
         {"partition-specs", Tree::array({creation["partition-spec"]})},
         {"last-partition-id", kNoPartitionId + std::ssize(creation["partition-spec"]["fields"].items())},
         {"default-sort-order-id", 0},
         {"sort-orders", Tree::array({Tree::object({{"order-id", 0}, {"fields", Tree::array({})}})})},
         {"properties", properties},
         {"next-row-id", version >= 3 ? Tree(0) : Tree()},
         {"snapshots", Tree::array({})}});
    return {.path = name, .metadata_path = path_of(0), .metadata = table.json()};
  }

  void check_writable(const SnapshotRequest& base) const override {
    if (!number_of(base))
      fail(ErrorKind::NotImplemented,
           "Not supported: writing to '{}' other than through the catalog that keeps it", name);
    JsonReader reader;
    const std::string location =
        table_path(without_file_scheme(parse_record(reader, base.metadata).at("location").text()));
    if (!is_same_place(location, absolute_path(name)))
      fail(ErrorKind::NotImplemented,
           "Not supported: writing to '{}', whose metadata says that it is in '{}'", name, location);
  }

  bool commit(const IcebergCommit& change, FileAccess& access) const override {
    Tree table = Tree::parse(change.base.metadata);
    if (!change.is_first) note_earlier_file(change.base, table);
    table.member("last-updated-ms") = std::max(milliseconds_now(), table["last-updated-ms"].integer());
    for (const Tree& update : change.updates.items()) apply_update(update, table);
    const uint64_t number = number_of(change.base).value() + 1;
    const std::shared_ptr<Store> store = access.stores().of(folder_);
    const std::string hint = join_path(folder_, "version-hint.text");
    // Without a hint, the first version could be taken for one that a catalog has never committed.
    if (change.is_first) store->put_if_absent(hint, "1");
    if (!store->put_if_absent(path_of(number), table.json())) return false;
    try {
      const std::unique_ptr<OutputFile> file = store->create(hint);
      file->write(std::to_string(number));
      file->commit();
    } catch (const Error&) {
      // Readers look past the hint.
      return true;
    }
    return true;
  }

 private:
  std::string path_of(uint64_t number) const {
    return join_path(folder_, fmt::format("v{}.metadata.json", number));
  }

  /// Nothing unless the file has the name that `path_of` gives.
  std::optional<uint64_t> number_of(const SnapshotRequest& base) const {
    const std::string_view file =
        std::string_view(base.metadata_path).substr(base.metadata_path.rfind('/') + 2);
    const std::optional<uint64_t> number = parse_count(file.substr(0, file.find('.')));
    return number && base.metadata_path == path_of(*number) ? number : std::nullopt;
  }

  static void note_earlier_file(const SnapshotRequest& base, Tree& table) {
    constexpr size_t kMostEarlierFiles = 100;
    std::vector<Tree> log = table["metadata-log"].items();
    log.push_back(Tree::object(
        {{"timestamp-ms", table["last-updated-ms"]}, {"metadata-file", absolute_path(base.metadata_path)}}));
    if (log.size() > kMostEarlierFiles) log.erase(log.begin());
    table.member("metadata-log") = Tree::array(std::move(log));
  }

  const std::string folder_ = join_path(name, "metadata");
};

}  // namespace

TableHomePtr iceberg_folder(const std::string& folder) { return std::make_shared<IcebergFolder>(folder); }

}  // namespace thresher::lake
