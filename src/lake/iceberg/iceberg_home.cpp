#include "lake/iceberg/iceberg_home.h"

#include <algorithm>

#include "base/names.h"
#include "lake/iceberg/iceberg_snapshot.h"
#include "lake/iceberg/iceberg_values.h"
#include "lake/iceberg/snapshot_writer.h"
#include "stores/http/document.h"

namespace thresher::lake {

namespace {

class IcebergVersion final : public TableVersion {
 public:
  IcebergVersion(std::shared_ptr<const IcebergHome> home, SnapshotRequest request, bool is_draft,
                 FileAccess& access)
      : home_(std::move(home)),
        request_(std::move(request)),
        is_draft_(is_draft),
        access_(access),
        snapshot_(open_iceberg(request_, access)) {}

  SnapshotPtr snapshot() const override { return snapshot_; }

  WriteRules rules(Operation operation) const override {
    constexpr uint64_t kUsualFileBytes = 512 << 20;
    home_->check_writable(request_);
    if (root().at("format-version").integer() < 2)
      fail(ErrorKind::NotImplemented, "Not supported: writing to '{}', which has Iceberg's format-version 1",
           home_->name);
    WriteRules rules{Format::Iceberg, metadata().data_folder()};
    const std::vector<LakeField>& fields = snapshot_->fields;
    for (const Record part : metadata().spec(root().at("default-spec-id").integer())) {
      const auto source = std::ranges::find(fields, part["source-id"].maybe_integer(), &LakeField::id);
      if (source == fields.end())
        fail(ErrorKind::NotImplemented,
             "Not supported: writing to '{}', which is partitioned by a nested field", home_->name);
      rules.partitions.push_back({static_cast<size_t>(source - fields.begin()),
                                  std::string(part.at("transform").text()),
                                  std::string(part.at("name").text())});
    }
    const Record properties = root()["properties"];
    const char* mode = operation == Operation::Delete   ? "write.delete.mode"
                       : operation == Operation::Update ? "write.update.mode"
                                                        : "write.merge.mode";
    if (!same_name(properties[mode].text(), "copy-on-write")) rules.deletes = WriteRules::Deletes::Record;
    rules.file_bytes =
        parse_count(properties["write.target-file-size-bytes"].text()).value_or(kUsualFileBytes);
    const std::string codec = fold_case(properties["write.parquet.compression-codec"].text());
    if (codec == "zstd" || codec == "gzip" || codec == "brotli") rules.compression = codec;
    return rules;
  }

  std::string definition() const override {
    Tree parts;
    for (const char* key :
         {"table-uuid", "format-version", "location", "current-schema-id", "default-spec-id"})
      parts.append(Tree::of(root()[key]));
    return parts.json();
  }

  Publish prepare(const TableEdit& edit, NewFiles& files) const override {
    IcebergCommit change{request_, is_draft_, {}, Tree::array({})};
    const auto require = [&](const char* type, const char* key, const char* source) {
      change.requirements.append(Tree::object({{"type", type}, {key, Tree::of(root().at(source))}}));
    };
    require("assert-table-uuid", "uuid", "table-uuid");
    require("assert-current-schema-id", "current-schema-id", "current-schema-id");
    require("assert-default-spec-id", "default-spec-id", "default-spec-id");
    if (edit.new_column) {
      require("assert-last-assigned-field-id", "last-assigned-field-id", "last-column-id");
      add_column(*edit.new_column, change.updates);
    }
    if (edit.changes_files()) {
      Tree head = Tree::object({{"type", "assert-ref-snapshot-id"}, {"ref", "main"}});
      head.member("snapshot-id") = Tree::of(metadata().snapshot({})["snapshot-id"]);
      change.requirements.append(std::move(head));
      change.updates.append(
          Tree::object({{"action", "add-snapshot"},
                        {"snapshot", write_iceberg_snapshot(metadata(), edit, files, access_)}}));
      // The branch keeps its rules of retention.
      Tree branch = Tree::of(root()["refs"]["main"]);
      branch.member("action") = "set-snapshot-ref";
      branch.member("ref-name") = "main";
      branch.member("type") = "branch";
      branch.member("snapshot-id") = change.snapshot.emplace(edit.id);
      change.updates.append(std::move(branch));
    }
    return [this, change = std::move(change)] { return home_->commit(change, access_); };
  }

 private:
  /// A statement that only reads parses it once, for the snapshot.
  const IcebergMetadata& metadata() const {
    return metadata_ ? *metadata_ : metadata_.emplace(request_, access_);
  }
  Record root() const { return metadata().root(); }

  void add_column(const Field& column, Tree& updates) const {
    int64_t last_id = root().at("last-column-id").integer();
    int64_t schema_id = 0;
    for (const Record schema : root()["schemas"].items())
      schema_id = std::max(schema_id, schema.at("schema-id").integer() + 1);
    Tree schema = Tree::of(metadata().current_schema());
    schema.member("schema-id") = schema_id;
    schema.member("fields").append(
        iceberg_fields({&column, 1}, {}, root().at("format-version").integer(), last_id).items()[0]);
    updates.append(
        Tree::object({{"action", "add-schema"}, {"schema", std::move(schema)}, {"last-column-id", last_id}}));
    updates.append(Tree::object({{"action", "set-current-schema"}, {"schema-id", -1}}));
  }

  const std::shared_ptr<const IcebergHome> home_;
  const SnapshotRequest request_;
  const bool is_draft_;
  FileAccess& access_;
  const SnapshotPtr snapshot_;
  mutable std::optional<IcebergMetadata> metadata_;
};

}  // namespace

std::unique_ptr<TableVersion> IcebergHome::open(FileAccess& access) const {
  std::optional<SnapshotRequest> latest = locate(access);
  if (!latest) return nullptr;
  return std::make_unique<IcebergVersion>(std::static_pointer_cast<const IcebergHome>(shared_from_this()),
                                          with_metadata(std::move(*latest), access), false, access);
}

std::unique_ptr<TableVersion> IcebergHome::draft(const NewTable& table, FileAccess& access) const {
  constexpr int64_t kFirstPartitionId = 1000;
  Tree properties = Tree::object({{"format-version", "2"}});
  for (const auto& [key, value] : table.properties) properties.member(key) = value;
  const std::string_view version = properties["format-version"].text();
  if (version != "2" && version != "3")
    fail(ErrorKind::NotImplemented, "Not supported: writing Iceberg's format-version {}. There are 2 and 3",
         version);
  int64_t last_id = 0;
  const Tree fields = iceberg_fields(table.fields, table.is_required, version == "2" ? 2 : 3, last_id);
  Tree spec = Tree::array({});
  for (const PartitionField& partition : table.partitions) {
    spec.append(Tree::object({{"source-id", fields.items()[partition.field]["id"]},
                              {"field-id", kFirstPartitionId + std::ssize(spec.items())},
                              {"name", partition.name},
                              {"transform", partition.transform}}));
  }
  const Tree creation =
      Tree::object({{"schema", Tree::object({{"type", "struct"}, {"schema-id", 0}, {"fields", fields}})},
                    {"partition-spec", Tree::object({{"spec-id", 0}, {"fields", spec}})},
                    {"properties", properties}});
  return std::make_unique<IcebergVersion>(std::static_pointer_cast<const IcebergHome>(shared_from_this()),
                                          stage(creation, access), true, access);
}

}  // namespace thresher::lake
