#include "lake/iceberg/snapshot_writer.h"

#include <algorithm>
#include <unordered_map>

#include "formats/avro/avro_table.h"
#include "functions/iceberg_transform.h"
#include "lake/iceberg/avro_writer.h"
#include "lake/iceberg/file_entries.h"
#include "lake/iceberg/iceberg_values.h"
#include "lake/iceberg/manifest_schemas.h"

namespace thresher::lake {

namespace {

/// The statuses of a manifest's entries, and how its list calls their counts.
enum EntryStatus : uint8_t { Existing, Added, Deleted };
constexpr std::array<std::string_view, 3> kStatusNames = {"existing", "added", "deleted"};

/// A manifest holds either data files or files of deletes.
constexpr int kDataContent = 0;
constexpr int kDeleteContent = 1;

/// The bounds of each field of the partitions of new files.
Tree partition_summaries(std::span<const Tree> entries) {
  Tree summaries = Tree::array({});
  for (size_t field = 0; field < entries[0]["data_file"]["partition"].items().size(); ++field) {
    bool has_null = false;
    std::vector<Value> values;
    for (const Tree& entry : entries) {
      const Tree& value = entry["data_file"]["partition"].items()[field];
      value ? values.push_back(value.scalar()) : void(has_null = true);
    }
    Tree summary = Tree::object({{"contains_null", has_null}});
    if (!values.empty()) {
      const auto [least, greatest] = std::ranges::minmax_element(
          values, [](const Value& left, const Value& right) { return std::is_lt(left.compare(right)); });
      // No bounds would say that there are no values, so a summary that may not hold is left out whole.
      if (least->type().id() == TypeId::Uuid || least->type().is_floating()) return {};
      summary.member("lower_bound") = bytes_of_value(*least);
      summary.member("upper_bound") = bytes_of_value(*greatest);
    }
    summaries.append(std::move(summary));
  }
  return summaries;
}

class SnapshotWriter {
 public:
  SnapshotWriter(const IcebergMetadata& table, const TableEdit& edit, NewFiles& files, FileAccess& access)
      : table_(table), edit_(edit), files_(files), access_(access) {
    for (const DataFile& file : edit.removed) targets_[file.path_as_stated()] = std::nullopt;
    for (size_t i = 0; i < edit.deletions.size(); ++i) targets_[edit.deletions[i].file.path_as_stated()] = i;
  }

  Tree write() {
    const Record parent = table_.snapshot({});
    std::vector<Tree> earlier = manifests_of(parent);
    deletes_ = write_deletions(edit_.deletions, version_, table_.data_folder(), files_, access_);
    const FileEntry place{folder_};
    const bool drops_files = !targets_.empty() || edit_.operation == Operation::Overwrite;
    access_.for_each({&place, 1}, drops_files ? earlier.size() : 0,
                     [&](size_t i) { drop_files(earlier[i]); });
    expect(found_targets_ == targets_.size(), "a file that was read is not in its manifests");

    // The list has the latest manifest first.
    std::vector<Tree> manifests;
    std::vector<Tree> added;
    const std::vector<LakeField> fields = table_.schema(std::nullopt);
    for (const WrittenFile& file : edit_.added) added.push_back(data_file_entry(file, fields));
    add_manifest(kDataContent, table_.root().at("default-spec-id").integer(), std::move(added), manifests);
    for (auto& [spec, entries] : deletes_by_spec_)
      add_manifest(kDeleteContent, spec, std::move(entries), manifests);
    std::ranges::move(earlier, std::back_inserter(manifests));
    return write_list(std::move(manifests), parent);
  }

 private:
  std::vector<Tree> read_rows(std::string_view stated_path) const {
    std::vector<Tree> rows;
    const InputFilePtr file = access_.open(access_.stores().look_up(table_.locate(stated_path)));
    for_each_row(*open_avro(file).table, {}, [&](Record row) { rows.push_back(Tree::of(row)); });
    return rows;
  }

  /// Those that still have files, with the fields that version 1 lacked or named otherwise.
  std::vector<Tree> manifests_of(Record snapshot) const {
    if (!snapshot) return {};
    std::vector<Tree> manifests = read_rows(snapshot.at("manifest-list").text());
    for (Tree& manifest : manifests) {
      for (const char* name : {"content", "sequence_number", "min_sequence_number"})
        manifest.member(name) = manifest[name].integer_or(0);
      for (const std::string_view status : kStatusNames) {
        if (Tree count = manifest[fmt::format("{}_data_files_count", status)])
          manifest.member(fmt::format("{}_files_count", status)) = std::move(count);
      }
    }
    std::erase_if(manifests, [](const Tree& manifest) { return live_count(manifest, "files") == 0; });
    return manifests;
  }

  static int64_t live_count(const Tree& manifest, std::string_view unit) {
    return manifest[fmt::format("added_{}_count", unit)].integer() +
           manifest[fmt::format("existing_{}_count", unit)].integer();
  }

  /// Whether the edit takes the file out of the table. It also gives new deletes the partition of their file.
  bool is_dropped(const Tree& file, const Tree& manifest) {
    const bool is_data = manifest["content"].integer() == kDataContent;
    const auto target =
        targets_.find(std::string(file[is_data ? "file_path" : "referenced_data_file"].text()));
    if (target == targets_.end()) return edit_.operation == Operation::Overwrite;
    const std::optional<size_t> deletion = target->second;
    // A new deletion vector has all the earlier positions.
    if (!is_data) return !deletion || version_ >= 3;
    const std::lock_guard lock(mutex_);
    ++found_targets_;
    if (!deletion) return true;
    deletes_[*deletion].member("partition") = file["partition"];
    deletes_by_spec_[manifest["partition_spec_id"].integer()].push_back(deletes_[*deletion]);
    return false;
  }

  /// If the manifest has files that are dropped, it is replaced by one that says so, and in which nothing is
  /// inherited.
  void drop_files(Tree& manifest) {
    std::vector<Tree> entries = read_rows(manifest["manifest_path"].text());
    std::erase_if(entries, [](const Tree& entry) { return entry["status"].integer() == Deleted; });
    const int content = static_cast<int>(manifest["content"].integer());
    std::optional<int64_t> next_row_id;
    if (manifest["first_row_id"]) next_row_id = manifest["first_row_id"].integer();
    bool has_changed = false;
    for (Tree& entry : entries) {
      for (const char* name : {"sequence_number", "file_sequence_number"})
        entry.member(name) = entry[name].integer_or(manifest["sequence_number"].integer());
      Tree& file = entry.member("data_file");
      file.member("content") = file["content"].integer_or(kDataContent);
      file.member("partition") = Tree::array(file["partition"].items());
      if (next_row_id && !file["first_row_id"])
        file.member("first_row_id") =
            std::exchange(*next_row_id, *next_row_id + file["record_count"].integer());
      const bool drops = is_dropped(file, manifest);
      entry.member("status") = static_cast<int>(drops ? Deleted : Existing);
      entry.member("snapshot_id") =
          drops ? edit_.id : entry["snapshot_id"].integer_or(manifest["added_snapshot_id"].integer());
      has_changed = has_changed || drops;
    }
    if (!has_changed) return;
    Tree summaries = manifest["partitions"];
    manifest = write_manifest(content, manifest["partition_spec_id"].integer(), entries);
    manifest.member("partitions") = std::move(summaries);
  }

  void add_manifest(int content, int64_t spec, std::vector<Tree> files, std::vector<Tree>& manifests) {
    if (files.empty()) return;
    for (Tree& file : files) {
      file = Tree::object(
          {{"status", static_cast<int>(Added)}, {"snapshot_id", edit_.id}, {"data_file", std::move(file)}});
    }
    Tree& manifest = manifests.emplace_back(write_manifest(content, spec, files));
    // The partitions of deletes are as old manifests spelled them, which may differ from one to the next.
    if (content == kDataContent) manifest.member("partitions") = partition_summaries(files);
  }

  std::vector<PartitionColumn> partition_columns(int64_t spec) const {
    std::vector<PartitionColumn> columns;
    for (const Record field : table_.spec(spec)) {
      using enum IcebergTransform::Kind;
      const std::string_view name = field.at("transform").text();
      const auto kind = IcebergTransform::parse(name).kind;
      if (kind == Unknown)
        fail(ErrorKind::NotImplemented, "Not supported: writing with the transform {}", name);
      const bool keeps_type = kind == Identity || kind == Truncate || kind == Void;
      columns.push_back({std::string(field.at("name").text()), field.at("field-id").integer(),
                         keeps_type    ? table_.column(field.at("source-id").integer()).type
                         : kind == Day ? TypeId::Date
                                       : TypeId::Integer});
    }
    return columns;
  }

  /// Returns its entry for the list, without summaries.
  Tree write_manifest(int content, int64_t spec, std::span<const Tree> entries) {
    Tree partition_spec = Tree::array({});
    for (const Record field : table_.spec(spec)) partition_spec.append(Tree::of(field));
    const std::string bytes = encode_avro(manifest_schema(version_, partition_columns(spec)),
                                          {{"schema", Tree::of(table_.current_schema()).json()},
                                           {"schema-id", std::to_string(schema_id_)},
                                           {"partition-spec", partition_spec.json()},
                                           {"partition-spec-id", std::to_string(spec)},
                                           {"format-version", std::to_string(version_)},
                                           {"content", content == kDataContent ? "data" : "deletes"}},
                                          entries);
    const std::string path = unique_path(folder_, "-m.avro");
    files_.write(path, bytes);

    std::array<int64_t, kStatusNames.size()> file_counts{}, row_counts{};
    int64_t least_sequence = sequence_;
    for (const Tree& entry : entries) {
      const int64_t status = entry["status"].integer();
      ++file_counts[status];
      row_counts[status] += entry["data_file"]["record_count"].integer();
      if (status == Existing) least_sequence = std::min(least_sequence, entry["sequence_number"].integer());
    }
    Tree manifest = Tree::object({{"manifest_path", path},
                                  {"manifest_length", bytes.size()},
                                  {"partition_spec_id", spec},
                                  {"content", content},
                                  {"sequence_number", sequence_},
                                  {"min_sequence_number", least_sequence},
                                  {"added_snapshot_id", edit_.id}});
    for (size_t status = 0; status < kStatusNames.size(); ++status) {
      manifest.member(fmt::format("{}_files_count", kStatusNames[status])) = file_counts[status];
      manifest.member(fmt::format("{}_rows_count", kStatusNames[status])) = row_counts[status];
    }
    return manifest;
  }

  Tree summary_of(std::span<const Tree> manifests) const {
    std::map<std::string, int64_t> counts = {
        {"total-data-files", 0}, {"total-records", 0}, {"total-delete-files", 0}};
    for (const Tree& manifest : manifests) {
      const bool is_data = manifest["content"].integer() == kDataContent;
      counts[is_data ? "total-data-files" : "total-delete-files"] += live_count(manifest, "files");
      if (is_data) counts["total-records"] += live_count(manifest, "rows");
    }
    for (const WrittenFile& file : edit_.added) {
      ++counts["added-data-files"];
      counts["added-records"] += static_cast<int64_t>(file.row_count);
    }
    for (const DataFile& file : edit_.removed) {
      ++counts["deleted-data-files"];
      counts["deleted-records"] += static_cast<int64_t>(file.row_count.value_or(0));
    }
    Tree summary = Tree::object({{"operation", edit_.operation == Operation::Compact ? "replace"
                                               : targets_.empty()                    ? "append"
                                               : edit_.added.empty()                 ? "delete"
                                                                                     : "overwrite"},
                                 {"engine-name", "thresher"}});
    for (const auto& [name, count] : counts) summary.member(name) = std::to_string(count);
    return summary;
  }

  Tree write_list(std::vector<Tree> manifests, Record parent) {
    const std::string path = unique_path(folder_, "-list.avro");
    const Record root = table_.root();
    Tree snapshot = Tree::object(
        {{"snapshot-id", edit_.id},
         {"parent-snapshot-id", Tree::of(parent["snapshot-id"])},
         {"sequence-number", sequence_},
         {"timestamp-ms", std::max(milliseconds_now(), root.at("last-updated-ms").integer() + 1)},
         {"manifest-list", path},
         {"summary", summary_of(manifests)},
         {"schema-id", schema_id_}});
    if (version_ >= 3) {
      const int64_t first = root.at("next-row-id").integer();
      int64_t next = first;
      for (Tree& manifest : manifests) {
        if (manifest["content"].integer() == kDataContent && !manifest["first_row_id"])
          manifest.member("first_row_id") = std::exchange(next, next + live_count(manifest, "rows"));
      }
      snapshot.member("first-row-id") = first;
      snapshot.member("added-rows") = next - first;
    }
    std::map<std::string, std::string> header = {{"format-version", std::to_string(version_)}};
    for (const char* key : {"snapshot-id", "parent-snapshot-id", "sequence-number", "first-row-id"}) {
      if (snapshot[key]) header[key] = snapshot[key].json();
    }
    files_.write(path, encode_avro(manifest_list_schema(version_), std::move(header), manifests));
    return snapshot;
  }

  const IcebergMetadata& table_;
  const TableEdit& edit_;
  NewFiles& files_;
  FileAccess& access_;
  const int64_t version_ = table_.root().at("format-version").integer();
  const int64_t schema_id_ = table_.root().at("current-schema-id").integer();
  const int64_t sequence_ = table_.root().at("last-sequence-number").integer() + 1;
  const std::string folder_ = table_.metadata_folder();
  /// By their paths, the data files that are removed, or else the index of their deletion.
  std::unordered_map<std::string, std::optional<size_t>> targets_;

  /// Guards the members below.
  std::mutex mutex_;
  size_t found_targets_ = 0;
  /// An entry for each deletion.
  std::vector<Tree> deletes_;
  std::map<int64_t, std::vector<Tree>> deletes_by_spec_;
};

}  // namespace

Tree write_iceberg_snapshot(const IcebergMetadata& table, const TableEdit& edit, NewFiles& files,
                            FileAccess& access) {
  return SnapshotWriter(table, edit, files, access).write();
}

}  // namespace thresher::lake
