#include "lake/snapshot_table.h"

#include <algorithm>
#include <set>

#include "lake/data_file_split.h"
#include "lake/deleted_positions.h"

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

/// Equal for files that give the same rows.
std::string identity_of(const DataFile& file) {
  std::string identity = file.path;
  if (const auto& vector = file.deletion_vector)
    identity += fmt::format("\n{}\n{}\n{}", vector->path, vector->offset, vector->inline_bytes);
  for (const auto& deletes : file.position_deletes) identity += '\n' + deletes->path;
  return identity;
}

class FileListTable final : public Table {
 public:
  using FileList = std::function<std::vector<DataFile>(const ScanNeeds&)>;

  FileListTable(std::string path, std::vector<LakeField> fields, bool has_origins, FileList list,
                FileAccess& access)
      : path_(std::move(path)),
        lake_fields_(std::move(fields)),
        has_origins_(has_origins),
        list_(std::move(list)),
        access_(access) {
    for (const LakeField& field : lake_fields_) fields_.push_back({field.name, field.type});
  }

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
    std::vector<Array<uint64_t>> deleted =
        naming_table(path_, [&] { return read_position_deletes(files, access_); });
    std::vector<Split> splits(files.size());
    const FileEntry place{files.empty() ? path_ : files[0].path};
    access_.for_each({&place, 1}, files.size(), [&](size_t i) {
      if (const auto rows = needs.columns.empty() ? live_rows(files[i]) : std::nullopt) {
        splits[i] = {files[i].path, std::make_shared<CountedRows>(*rows)};
        return;
      }
      splits[i] = naming_table(path_, [&] {
        return open_data_file(files[i], std::move(deleted[i]), lake_fields_, needs, access_);
      });
    });
    return std::make_shared<ScanPlan>(
        fmt::format("{} ({} file{})", path_, files.size(), files.size() == 1 ? "" : "s"), fields_,
        std::move(splits));
  }

 private:
  const std::string path_;
  const std::vector<LakeField> lake_fields_;
  std::vector<Field> fields_;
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

std::vector<LakeField> scanned_fields(const Snapshot& snapshot) {
  std::vector<LakeField> fields = snapshot.fields;
  for (const DeletedKeys& deleted : snapshot.deleted_keys) {
    for (const LakeField& key : deleted.keys) {
      if (std::ranges::count(fields, key.id, &LakeField::id) == 0) fields.push_back(key);
    }
  }
  return snapshot.deleted_keys.empty() ? fields : with_origins(std::move(fields));
}

TablePtr make_snapshot_table(const SnapshotPtr& snapshot, FileAccess& access, const SnapshotPtr& unless_in) {
  const auto list = [=](const ScanNeeds& needs) {
    const FileFilter filter(needs, snapshot->fields.size());
    std::vector<DataFile> files = snapshot->files(filter);
    if (!unless_in || !snapshot->deleted_keys.empty() || !unless_in->deleted_keys.empty()) return files;
    std::set<std::string> shared;
    for (const DataFile& file : unless_in->files(FileFilter({}, 0))) shared.insert(identity_of(file));
    std::erase_if(files, [&](const DataFile& file) { return shared.contains(identity_of(file)); });
    return files;
  };
  return std::make_shared<FileListTable>(snapshot->path, scanned_fields(*snapshot),
                                         !snapshot->deleted_keys.empty(), list, access);
}

TablePtr make_keys_table(const SnapshotPtr& snapshot, const DeletedKeys& deleted, FileAccess& access) {
  return std::make_shared<FileListTable>(
      "deleted keys of " + snapshot->path, with_origins(deleted.keys), true,
      [files = deleted.files](const ScanNeeds& /*needs*/) { return files; }, access);
}

}  // namespace thresher::lake
