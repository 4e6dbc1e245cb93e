#include "lake/iceberg/iceberg_metadata.h"

#include <algorithm>

#include "lake/iceberg/iceberg_values.h"
#include "stores/http/document.h"
#include "stores/http/url.h"
#include "types/value_text.h"

namespace thresher::lake {

namespace {

/// Only a table without a catalog says in its folder which file is the current one. A writer of such a table
/// commits by creating the next `vN` file, and then updates the hint.
FileEntry find_metadata_file(const SnapshotRequest& request, FileAccess& access) {
  if (request.path.ends_with(".json") || request.path.ends_with(".json.gz"))
    return access.stores().look_up(request.path);
  const std::string folder = join_path(request.path, "metadata");
  std::map<std::string, FileEntry> by_version;
  std::optional<FileEntry> hint;
  for (const FileEntry& file : access.stores().of(folder)->list(folder, false)) {
    const std::string name(file.name());
    if (name == "version-hint.text") hint = file;
    if (!name.starts_with('.') && (name.ends_with(".metadata.json") || name.ends_with(".metadata.json.gz")))
      by_version[name.substr(0, name.find('.'))] = file;
  }
  expect(!by_version.empty(), "it has no folder metadata with a .metadata.json file");
  std::string version = request.metadata_version;
  if (version.empty() && !hint) {
    throw Corruption(fmt::format(
        "only its catalog knows which metadata file is the current one, since the last may never have been "
        "committed. Pass that file, as in iceberg_scan('{}')",
        by_version.rbegin()->second.path));
  }
  if (version.empty()) {
    version = without_blanks(read_whole(*hint, access));
    version = version.substr(0, version.find('.'));
    for (auto next = parse_count(version); next && by_version.contains(fmt::format("v{}", ++*next));)
      version = std::to_string(*next);
  }
  for (const std::string& name : {'v' + version, version}) {
    if (by_version.contains(name)) return by_version[name];
  }
  throw Corruption(fmt::format("it has no metadata file of the version {}", version));
}

Record with_id(Record list, std::string_view key, int64_t id) {
  for (const Record item : list.items()) {
    if (item[key].maybe_integer() == id) return item;
  }
  throw Corruption(fmt::format("it has no {} {}", key, id));
}

}  // namespace

SnapshotRequest with_metadata(SnapshotRequest request, FileAccess& access) {
  if (!request.metadata.empty()) return request;
  const FileEntry file = find_metadata_file(request, access);
  request.metadata_path = file.path;
  request.metadata = read_whole(file, access);
  return request;
}

IcebergMetadata::IcebergMetadata(const SnapshotRequest& given, FileAccess& access) {
  const SnapshotRequest request = with_metadata(given, access);
  root_ = parse_record(reader_, request.metadata);
  if (const int64_t version = root_.at("format-version").integer(); version > 3)
    fail(ErrorKind::NotImplemented, "Not supported: version {} of Iceberg, which '{}' has", version,
         request.path);
  if (!root_["encryption-keys"].items().empty())
    fail(ErrorKind::NotImplemented, "Not supported: the encryption of the Iceberg table '{}'", request.path);
  if (const Record names = root_["properties"]["schema.name-mapping.default"])
    names_ = parse_record(names_reader_, names.text());
  if (request.has_moved) {
    const size_t end = request.metadata_path.rfind("/metadata/");
    moved_to_ = end == std::string::npos ? "." : request.metadata_path.substr(0, end);
  }
}

Record IcebergMetadata::snapshot(const SnapshotRequest& request) const {
  std::optional<int64_t> id = request.version;
  if (request.time) {
    for (const Record entry : root_["snapshot-log"].items()) {
      if (Int128{entry.at("timestamp-ms").integer()} * 1000 <= *request.time)
        id = entry.at("snapshot-id").integer();
    }
    if (!id)
      throw Corruption("it has no snapshot as old as " +
                       value_text(Value::integer(TypeId::TimestampTz, *request.time)));
  }
  const int64_t current = root_["current-snapshot-id"].maybe_integer().value_or(-1);
  return id || current != -1 ? with_id(root_["snapshots"], "snapshot-id", id.value_or(current)) : Record();
}

std::vector<LakeField> IcebergMetadata::schema(std::optional<int64_t> id) const {
  if (!root_["schemas"]) return parse_iceberg_schema(root_.at("schema"), names_);
  return parse_iceberg_schema(
      with_id(root_["schemas"], "schema-id", id ? *id : root_.at("current-schema-id").integer()), names_);
}

Record IcebergMetadata::current_schema() const {
  return with_id(root_["schemas"], "schema-id", root_.at("current-schema-id").integer());
}

std::string IcebergMetadata::folder_for(std::string_view kind) const {
  const Record stated = root_["properties"][fmt::format("write.{}.path", kind)];
  const std::string folder = table_path(locate((stated ? stated : root_.at("location")).text()));
  return stated ? folder : join_path(folder, kind);
}

LakeField IcebergMetadata::column(int64_t id) const {
  std::vector<Record> schemas = root_["schemas"].items();
  for (; !schemas.empty(); schemas.pop_back()) {
    for (LakeField& field : parse_iceberg_schema(schemas.back(), names_)) {
      if (field.id == id) return field;
    }
  }
  fail(ErrorKind::NotImplemented, "Not supported: partitions or equality deletes by the nested field {}", id);
}

std::vector<Record> IcebergMetadata::spec(int64_t id) const {
  if (!root_["partition-specs"]) return root_["partition-spec"].items();
  return with_id(root_["partition-specs"], "spec-id", id)["fields"].items();
}

std::string IcebergMetadata::locate(std::string_view path) const {
  std::string stated = without_file_scheme(path);
  if (moved_to_.empty()) return stated;
  std::string location = without_file_scheme(root_.at("location").text());
  while (location.ends_with('/')) location.pop_back();
  return stated.starts_with(location + '/') ? moved_to_ + stated.substr(location.size()) : stated;
}

std::vector<Commit> iceberg_history(const SnapshotRequest& request, FileAccess& access) {
  const IcebergMetadata metadata(request, access);
  std::vector<Commit> history;
  for (const Record snapshot : metadata.root()["snapshots"].items()) {
    history.push_back({snapshot.at("snapshot-id").integer(), std::nullopt,
                       std::string(snapshot["summary"]["operation"].text()),
                       snapshot["sequence-number"].maybe_integer().value_or(0),
                       std::string(snapshot["manifest-list"].text())});
    if (int64_t micros = 0; !__builtin_mul_overflow(snapshot.at("timestamp-ms").integer(), 1000, &micros))
      history.back().time = micros;
  }
  return history;
}

}  // namespace thresher::lake
