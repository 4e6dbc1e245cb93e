#include "lake/iceberg/iceberg_snapshot.h"

#include <algorithm>
#include <unordered_map>

#include "base/names.h"
#include "formats/avro/avro_table.h"
#include "lake/iceberg/iceberg_metadata.h"
#include "lake/iceberg/iceberg_values.h"
#include "lake/iceberg/partition_transform.h"
#include "stores/http/document.h"
#include "types/value_text.h"

namespace thresher::lake {

namespace {

/// The value for a field in one of a manifest's maps, which are lists of keys and values.
Record stated_for(Record map, const LakeField& field) {
  Record found;
  map.for_each([&](std::string_view /*key*/, Record entry) {
    if (!found && entry["key"].maybe_integer() == field.id) found = entry["value"];
  });
  return found;
}

ColumnStatistics statistics_in(Record file, const LakeField& field) {
  if (field.type.is_nested() || field.type.id() == TypeId::Variant) return {};
  const auto bound = [&](std::string_view name) {
    const Record bytes = stated_for(file[name], field);
    return bytes ? value_of_bytes(bytes.text(), field.type) : Value();
  };
  const bool may_have_nan =
      field.type.is_floating() && stated_for(file["nan_value_counts"], field).maybe_integer() != 0;
  return {bound("lower_bounds"), may_have_nan ? Value() : bound("upper_bounds"),
          stated_for(file["null_value_counts"], field).maybe_integer()};
}

class IcebergSnapshot final : public Snapshot {
 public:
  IcebergSnapshot(const SnapshotRequest& request, FileAccess& access)
      : metadata_(request, access), access_(access) {
    path = request.path;
    const Record snapshot = metadata_.snapshot(request);
    fields = metadata_.schema(request.version || request.time ? snapshot["schema-id"].maybe_integer()
                                                              : std::nullopt);
    expect(!fields.empty(), "it has no columns");
    std::vector<Manifest> deletes;
    if (const Record list = snapshot["manifest-list"]) {
      for_each_row(*open(list.text()).table,
                   {"manifest_path", "partition_spec_id", "content", "sequence_number", "partitions"},
                   [&](Record row) {
                     (row["content"].maybe_integer() == 1 ? deletes : manifests_).push_back(manifest_of(row));
                   });
    }
    for (const Record stated : snapshot["manifests"].items()) {
      const auto spec = parse_count(open(stated.text()).metadata["partition-spec-id"]).value_or(0);
      manifests_.push_back(with_spec({std::string(stated.text()), static_cast<int64_t>(spec)}));
    }
    read_deletes(deletes);
  }

  std::vector<DataFile> files(const FileFilter& filter) const override {
    std::vector<Manifest> wanted;
    std::ranges::copy_if(manifests_, std::back_inserter(wanted), [&](const Manifest& manifest) {
      return std::ranges::all_of(manifest.partitions, [&](const Manifest::Partition& partition) {
        return !partition.transform || partition.transform->may_match(filter, partition.lower,
                                                                      partition.upper, partition.may_be_null);
      });
    });
    // The list has the latest manifest first.
    std::ranges::reverse(wanted);
    std::vector<std::vector<DataFile>> found(wanted.size());
    const std::vector<size_t> keys = filter.key_fields(fields);
    for_each_entry(wanted, [&](size_t manifest, Record entry) {
      const Record stated = entry.at("data_file");
      if (!may_match(filter, wanted[manifest], stated)) return;
      DataFile& file = found[manifest].emplace_back(file_of(wanted[manifest], entry));
      for (const size_t key : keys) file.statistics[key] = statistics_in(stated, fields[key]);
      attach_deletes(file);
    });
    std::vector<DataFile> all;
    for (std::vector<DataFile>& files : found)
      std::ranges::move(std::exchange(files, {}), std::back_inserter(all));
    return all;
  }

 private:
  struct Manifest {
    /// One field of its spec, and what the list says of that field's values.
    struct Partition {
      /// Absent unless its source is a column of the snapshot.
      std::optional<PartitionTransform> transform;
      Value lower;
      Value upper;
      bool may_be_null = true;
    };

    std::string path;
    int64_t spec_id = 0;
    int64_t sequence_number = 0;
    std::vector<Partition> partitions;
    bool is_partitioned = false;
  };
  using DeleteFile = std::shared_ptr<const DataFile>;

  AvroFile open(std::string_view stated_path) const {
    return open_avro(access_.open(access_.stores().look_up(metadata_.locate(stated_path))));
  }

  Manifest with_spec(Manifest manifest) const {
    for (const Record part : metadata_.spec(manifest.spec_id)) {
      auto& transform = manifest.partitions.emplace_back().transform;
      const auto source = std::ranges::find(fields, part["source-id"].maybe_integer(), &LakeField::id);
      if (source != fields.end())
        transform.emplace(part.at("transform").text(), source - fields.begin(), source->type);
      manifest.is_partitioned = manifest.is_partitioned || part.at("transform").text() != "void";
    }
    return manifest;
  }

  Manifest manifest_of(Record row) const {
    Manifest manifest =
        with_spec({std::string(row.at("manifest_path").text()), row.at("partition_spec_id").integer(),
                   row["sequence_number"].maybe_integer().value_or(0)});
    const std::vector<Record> summaries = row["partitions"].items();
    for (size_t i = 0; i < summaries.size() && summaries.size() == manifest.partitions.size(); ++i) {
      auto& [transform, lower, upper, may_be_null] = manifest.partitions[i];
      if (!transform || !summaries[i]["lower_bound"] || !summaries[i]["upper_bound"]) continue;
      lower = value_of_bytes(summaries[i]["lower_bound"].text(), transform->result_type());
      upper = value_of_bytes(summaries[i]["upper_bound"].text(), transform->result_type());
      may_be_null = summaries[i].at("contains_null").boxed().is_true();
    }
    return manifest;
  }

  /// Visits the entries of the files that the snapshot has. Manifests are read in parallel.
  void for_each_entry(std::span<const Manifest> manifests,
                      const std::function<void(size_t, Record)>& visit) const {
    constexpr int64_t kDeleted = 2;
    const FileEntry place{manifests.empty() ? "" : metadata_.locate(manifests[0].path)};
    access_.for_each({&place, 1}, manifests.size(), [&](size_t i) {
      for_each_row(*open(manifests[i].path).table, {"status", "sequence_number", "data_file"},
                   [&](Record entry) {
                     if (entry.at("status").integer() != kDeleted) visit(i, entry);
                   });
    });
  }

  static std::vector<Record> partition_values(const Manifest& manifest, Record file) {
    std::vector<Record> values = file["partition"].items();
    expect(values.size() == manifest.partitions.size(), "a file's partition does not fit its spec");
    return values;
  }

  bool may_match(const FileFilter& filter, const Manifest& manifest, Record file) const {
    if (filter.is_empty()) return true;
    const std::vector<Record> values = partition_values(manifest, file);
    for (size_t i = 0; i < values.size(); ++i) {
      const std::optional<PartitionTransform>& transform = manifest.partitions[i].transform;
      if (!transform || transform->result_type().id() == TypeId::Null) continue;
      const Value value = value_of_avro(values[i].boxed(), transform->result_type());
      if (!transform->may_match(filter, value, value, value.is_null())) return false;
    }
    return filter.may_match(file.at("record_count").integer(),
                            [&](size_t field) { return statistics_in(file, fields[field]); });
  }

  DataFile file_of(const Manifest& manifest, Record entry) const {
    const Record stated = entry.at("data_file");
    const std::string_view format = stated.at("file_format").text();
    const std::string_view stated_path = stated.at("file_path").text();
    if (!same_name(format, "parquet") && !same_name(format, "puffin"))
      fail(ErrorKind::NotImplemented, "Not supported: {} files in an Iceberg table, such as '{}'", format,
           stated_path);
    DataFile file{metadata_.locate(stated_path)};
    if (file.path != stated_path) file.stated_path = stated_path;
    file.size = stated.at("file_size_in_bytes").integer();
    file.row_count = stated.at("record_count").integer();
    file.sequence_number = entry["sequence_number"].maybe_integer().value_or(manifest.sequence_number);
    if (manifest.is_partitioned) file.partition = std::to_string(manifest.spec_id);
    const std::vector<Record> values = partition_values(manifest, stated);
    for (size_t i = 0; i < values.size() && manifest.is_partitioned; ++i) {
      const std::optional<PartitionTransform>& transform = manifest.partitions[i].transform;
      Value value = values[i].boxed();
      // The same partition is spelled otherwise once its column has been widened.
      if (transform && transform->result_type().id() != TypeId::Null)
        value = value_of_avro(value, transform->result_type());
      const std::string text = value.is_null() ? "" : '=' + value_text(value);
      file.partition += fmt::format("/{}{}", text.size(), text);
      if (transform && transform->is_identity()) file.constants[transform->field()] = value;
    }
    return file;
  }

  void read_deletes(std::span<const Manifest> manifests) {
    constexpr int64_t kEqualityDeletes = 2;
    std::map<std::vector<int64_t>, std::vector<DataFile>> by_keys;
    std::mutex mutex;
    for_each_entry(manifests, [&](size_t manifest, Record entry) {
      const Record stated = entry.at("data_file");
      DataFile file = file_of(manifests[manifest], entry);
      file.constants.clear();
      const std::string target(stated["referenced_data_file"].text());
      const std::lock_guard lock(mutex);
      if (stated.at("content").integer() == kEqualityDeletes) {
        std::vector<int64_t> ids;
        for (const Record id : stated.at("equality_ids").items()) ids.push_back(id.integer());
        std::ranges::sort(ids);
        by_keys[ids].push_back(std::move(file));
      } else if (stated["content_offset"]) {
        file.deletion_vector = {file.path, static_cast<uint64_t>(stated["content_offset"].integer()), "",
                                *file.row_count};
        expect(vectors_.emplace(target, std::move(file)).second, "a file has two deletion vectors");
      } else {
        auto& list = target.empty() ? deletes_by_partition_[file.partition] : deletes_by_file_[target];
        list.push_back(std::make_shared<DataFile>(std::move(file)));
      }
    });
    for (auto& [ids, files] : by_keys) {
      DeletedKeys& deleted = deleted_keys.emplace_back(DeletedKeys{.files = std::move(files)});
      // No file is newer than the manifest that lists it.
      const int64_t oldest = std::ranges::min(deleted.files, {}, &DataFile::sequence_number).sequence_number;
      deleted.follows_all_rows = std::ranges::all_of(
          manifests_, [&](const Manifest& each) { return each.sequence_number < oldest; });
      for (const int64_t id : ids) {
        const auto field = std::ranges::find(fields, id, &LakeField::id);
        deleted.keys.push_back(field != fields.end() ? *field : metadata_.column(id));
      }
    }
  }

  void attach_deletes(DataFile& file) const {
    const std::string& stated_path = file.path_as_stated();
    // A vector includes the positions of all earlier deletes.
    if (const auto found = vectors_.find(stated_path);
        found != vectors_.end() && found->second.sequence_number >= file.sequence_number) {
      file.deletion_vector = found->second.deletion_vector;
      return;
    }
    const auto attach = [&](const auto& lists, const std::string& key) {
      const auto found = lists.find(key);
      if (found == lists.end()) return;
      std::ranges::copy_if(
          found->second, std::back_inserter(file.position_deletes),
          [&](const DeleteFile& deletes) { return deletes->sequence_number >= file.sequence_number; });
    };
    attach(deletes_by_file_, stated_path);
    attach(deletes_by_partition_, file.partition);
  }

  const IcebergMetadata metadata_;
  FileAccess& access_;
  /// Those of data files.
  std::vector<Manifest> manifests_;
  // By the path of the data file, as the metadata spells it.
  std::unordered_map<std::string, DataFile> vectors_;
  std::unordered_map<std::string, std::vector<DeleteFile>> deletes_by_file_;
  /// The position deletes that may name any file of a partition.
  std::unordered_map<std::string, std::vector<DeleteFile>> deletes_by_partition_;
};

}  // namespace

SnapshotPtr open_iceberg(const SnapshotRequest& request, FileAccess& access) {
  return std::make_shared<IcebergSnapshot>(request, access);
}

}  // namespace thresher::lake
