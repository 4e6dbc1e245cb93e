#include "lake/snapshot_table.h"

#include <algorithm>
#include <set>

#include "lake/data_file_split.h"
#include "lake/deferred_split.h"
#include "lake/deleted_positions.h"
#include "types/archive.h"

namespace thresher::lake {

namespace {

/// Rows without columns, which the metadata has counted.
class CountedRows final : public MorselSource {
 public:
  explicit CountedRows(uint64_t rows) : rows_(rows) {}

  size_t morsel_count() const override { return 1; }
  uint64_t morsel_rows(size_t /*morsel*/) const override { return rows_; }
  std::optional<uint64_t> exact_row_count() const override { return rows_; }
  std::unique_ptr<MorselReader> make_reader(std::span<const size_t> /*columns*/) const override {
    struct Reader final : MorselReader {
      void open(size_t /*morsel*/) override {}
      void read(size_t /*slot*/, uint64_t /*first*/, size_t /*count*/, Rows /*wanted*/,
                Vector& /*out*/) override {
        fail(ErrorKind::Internal, "A scan of counted rows has asked for a column");
      }
    };
    return std::make_unique<Reader>();
  }

 private:
  const uint64_t rows_;
};

std::optional<uint64_t> live_rows(const DataFile& file) {
  const uint64_t deleted = file.deletion_vector ? file.deletion_vector->count : 0;
  if (!file.row_count || !file.position_deletes.empty() || deleted > *file.row_count) return std::nullopt;
  return *file.row_count - deleted;
}

/// What the splits of one scan have in common.
struct FileScan {
  std::string path;
  std::vector<LakeField> fields;
  /// Whether small files are left unopened.
  bool defers = false;

  void serialize(auto& archive) { archive(path, fields, defers); }

  std::vector<Split> open(std::vector<DataFile> files, const ScanNeeds& needs, FileAccess& access) const {
    std::vector<Array<uint64_t>> deleted =
        naming_table(path, [&] { return read_position_deletes(files, access); });
    const auto deferred = defers ? std::make_shared<DeferredScan>(path, fields, needs, access) : nullptr;
    std::vector<Split> splits(files.size());
    std::vector<size_t> unopened;
    for (size_t i = 0; i < files.size(); ++i) {
      if (const auto rows = needs.columns.empty() ? live_rows(files[i]) : std::nullopt) {
        splits[i] = {files[i].path, std::make_shared<CountedRows>(*rows)};
      } else if (deferred && can_defer(files[i])) {
        splits[i] = defer_data_file(std::move(files[i]), deferred);
      } else {
        unopened.push_back(i);
      }
    }
    const FileEntry place{unopened.empty() ? "" : files[unopened[0]].path};
    access.for_each({&place, 1}, unopened.size(), [&](size_t next) {
      const size_t i = unopened[next];
      splits[i] = naming_table(
          path, [&] { return open_data_file(files[i], std::move(deleted[i]), fields, needs, access); });
    });
    return splits;
  }
};

/// What another process needs of a file.
struct PortableFile {
  DataFile file;
  std::vector<std::string> position_deletes;

  void serialize(auto& archive) {
    archive(file.path, file.stated_path, file.size, file.row_count, file.constants, file.deletion_vector,
            file.number, position_deletes);
  }
};

std::string location_of(const DataFile& file) {
  PortableFile portable{file};
  for (const auto& deletes : file.position_deletes) portable.position_deletes.push_back(deletes->path);
  return to_bytes(portable);
}

class FileListTable final : public Table {
 public:
  using FileList = std::function<std::vector<DataFile>(const ScanNeeds&)>;

  FileListTable(std::string path, std::vector<LakeField> fields, bool has_origins, FileList list,
                FileAccess& access)
      : path_(std::move(path)),
        lake_fields_(std::move(fields)),
        fields_(plain_fields(lake_fields_)),
        has_origins_(has_origins),
        list_(std::move(list)),
        access_(access) {}

  std::string name() const override { return path_; }
  const std::vector<Field>& fields() const override { return fields_; }

  ScanPlanPtr plan_scan(const ScanNeeds& needs) const override {
    std::vector<DataFile> files = naming_table(path_, [&] { return list_(needs); });
    uint64_t known_rows = 0;
    for (size_t i = 0; i < files.size(); ++i) {
      if (needs.limit && known_rows >= *needs.limit) files.resize(i);
      if (i < files.size()) known_rows += live_rows(files[i]).value_or(0);
    }
    for (DataFile& file : std::span(files).first(has_origins_ ? files.size() : 0)) {
      file.constants[fields_.size() - 2] = Value::integer(TypeId::BigInt, file.sequence_number);
      file.constants[fields_.size() - 1] = Value::string(file.partition);
    }
    // Fewer are opened in the time of a few requests, and can then be cut into morsels and pruned within.
    constexpr size_t kMostFilesOpenedAtOnce = 256;
    const FileScan scan{path_, lake_fields_, files.size() > kMostFilesOpenedAtOnce};
    std::vector<std::string> locations;
    if (access_.is_distributed) std::ranges::transform(files, std::back_inserter(locations), location_of);
    std::vector<Split> splits = scan.open(std::move(files), needs, access_);
    for (size_t i = 0; i < locations.size(); ++i) {
      // The tasks get only the secrets that the driver has used.
      access_.stores().of(splits[i].name);
      splits[i].location = std::move(locations[i]);
    }
    std::string title = fmt::format("{} ({} file{})", path_, splits.size(), splits.size() == 1 ? "" : "s");
    return std::make_shared<ScanPlan>(
        std::move(title), fields_, std::move(splits),
        access_.is_distributed ? SplitOrigin{std::string(kLakeOrigin), to_bytes(scan)} : SplitOrigin());
  }

 private:
  const std::string path_;
  const std::vector<LakeField> lake_fields_;
  const std::vector<Field> fields_;
  const bool has_origins_;
  const FileList list_;
  FileAccess& access_;
};

std::vector<LakeField> with_origins(std::vector<LakeField> fields) {
  fields.push_back({"sequence number", TypeId::BigInt});
  fields.push_back({"partition", TypeId::Varchar});
  return fields;
}

}  // namespace

std::vector<LakeField> SnapshotScan::fields() const {
  std::vector<LakeField> all = snapshot->fields;
  if (has_row_ids) all.push_back({.name = "rowid", .type = TypeId::BigInt, .is_row_id = true});
  for (const DeletedKeys& deleted : snapshot->deleted_keys) {
    for (const LakeField& key : deleted.keys) {
      if (std::ranges::count(all, key.id, &LakeField::id) == 0) all.push_back(key);
    }
  }
  return snapshot->deleted_keys.empty() ? all : with_origins(std::move(all));
}

TablePtr make_snapshot_table(const SnapshotScan& scan, FileAccess& access) {
  const auto list = [scan](const ScanNeeds& needs) {
    const auto& [snapshot, unless_in, has_row_ids] = scan;
    const FileFilter filter(needs, snapshot->fields.size());
    snapshot->scans.note(filter);
    std::vector<DataFile> files = snapshot->files(filter);
    if (has_row_ids) snapshot->scans.number(files);
    if (!unless_in || !snapshot->deleted_keys.empty() || !unless_in->deleted_keys.empty()) return files;
    std::set<std::string> shared;
    for (const DataFile& file : unless_in->files({})) shared.insert(file.identity());
    std::erase_if(files, [&](const DataFile& file) { return shared.contains(file.identity()); });
    return files;
  };
  return std::make_shared<FileListTable>(scan.snapshot->path, scan.fields(),
                                         !scan.snapshot->deleted_keys.empty(), list, access);
}

std::vector<Split> open_assigned_files(const SplitAssignment& assignment, const ScanNeeds& needs,
                                       FileAccess& access) {
  std::vector<DataFile> files;
  std::map<std::string, std::shared_ptr<const DataFile>> deletes;
  for (const SplitAssignment::Part& part : assignment.parts) {
    auto [file, paths] = from_bytes<PortableFile>(part.location);
    for (const std::string& path : paths)
      file.position_deletes.push_back(deletes.emplace(path, std::make_shared<DataFile>(path)).first->second);
    files.push_back(std::move(file));
  }
  return from_bytes<FileScan>(assignment.origin.bytes).open(std::move(files), needs, access);
}

TablePtr make_keys_table(const SnapshotPtr& snapshot, const DeletedKeys& deleted, FileAccess& access) {
  return std::make_shared<FileListTable>(
      "deleted keys of " + snapshot->path, with_origins(deleted.keys), true,
      [files = deleted.files](const ScanNeeds& /*needs*/) { return files; }, access);
}

}  // namespace thresher::lake
