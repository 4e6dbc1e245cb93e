#include "lake/delta/delta_table.h"

#include <algorithm>
#include <unordered_map>

#include "base/memory_size.h"
#include "base/names.h"
#include "lake/deleted_positions.h"
#include "lake/delta/delta_checkpoint.h"
#include "lake/delta/delta_protocol.h"
#include "lake/delta/delta_schema.h"
#include "stores/http/document.h"
#include "stores/http/url.h"
#include "types/uuid.h"

namespace thresher::lake {

namespace {

std::string action_line(std::string kind, Tree action) {
  return Tree::object({{std::move(kind), std::move(action)}}).json() + '\n';
}

/// The text of one commit.
class DeltaCommit {
 public:
  DeltaCommit(const DeltaSnapshot& table, const TableEdit& edit, NewFiles& files)
      : table_(table), edit_(edit) {
    constexpr std::string_view kOperations[] = {"WRITE", "WRITE",    "DELETE",     "UPDATE",
                                                "MERGE", "OPTIMIZE", "ADD COLUMNS"};
    const Tree mode = edit.operation > Operation::Overwrite ? Tree()
                      : edit.operation == Operation::Append ? "Append"
                                                            : "Overwrite";
    const bool is_new = table.segment.version < 0;
    text = action_line(
        "commitInfo",
        Tree::object(
            {{"timestamp", now_},
             {"operation", is_new ? "CREATE TABLE" : kOperations[static_cast<size_t>(edit.operation)]},
             {"operationParameters", Tree::object({{"mode", mode}})},
             {"readVersion", is_new ? Tree() : table.segment.version},
             {"isBlindAppend", edit.operation == Operation::Append && table.scans.filters().empty()},
             {"engineInfo", "Thresher"},
             {"txnId", unique_uuid()}}));
    if (is_new) text += table.segment.commits[0];
    if (edit.new_column) add_column(*edit.new_column);
    if (!edit.removed.empty() || !edit.deletions.empty()) remove_rows(files);
    for (const WrittenFile& file : edit.added) add_file(file);
  }

  std::string text;

 private:
  void add_column(const Field& column) {
    constexpr std::string_view kLastId = "delta.columnMapping.maxColumnId";
    Tree metadata = table_.metadata;
    std::optional<int64_t> last_id;
    if (table_.fields[0].written_id) last_id = metadata["configuration"][kLastId].integer();
    Tree schema = Tree::parse(metadata["schemaString"].text());
    schema.member("fields").append(delta_field(column, false, last_id));
    metadata.member("schemaString") = schema.json();
    if (last_id) metadata.member("configuration").member(kLastId) = std::to_string(*last_id);
    const Tree protocol = protocol_with(table_.protocol, delta_features_for(column.type));
    if (protocol.json() != table_.protocol.json()) text += action_line("protocol", protocol);
    text += action_line("metaData", std::move(metadata));
  }

  void add_file(const WrittenFile& file) {
    Tree partition = Tree::object({});
    for (size_t key = 0; key < file.partition.size(); ++key)
      partition.member(stored_name(table_.partition_fields[key])) = delta_partition_text(file.partition[key]);
    std::vector<Tree::Member> least, greatest, nulls;
    for (const auto& [field, column] : file.statistics) {
      least.emplace_back(stored_name(field), delta_bound(column.min, false));
      greatest.emplace_back(stored_name(field), delta_bound(column.max, true));
      if (column.null_count) nulls.emplace_back(stored_name(field), *column.null_count);
    }
    const Tree statistics = Tree::object({{"numRecords", file.row_count},
                                          {"minValues", Tree::object(std::move(least))},
                                          {"maxValues", Tree::object(std::move(greatest))},
                                          {"nullCount", Tree::object(std::move(nulls))}});
    const std::string relative = file.path.substr(join_path(table_.path, "").size());
    text += action_line("add", Tree::object({{"path", url_encode(relative, "/=")},
                                             {"partitionValues", std::move(partition)},
                                             {"size", file.size},
                                             {"modificationTime", now_},
                                             {"dataChange", changes_data()},
                                             {"stats", statistics.json()}}));
  }

  void remove_rows(NewFiles& files) {
    std::unordered_map<std::string, const FileDeletion*> targets;
    for (const DataFile& file : edit_.removed) targets[file.path] = nullptr;
    for (const FileDeletion& deletion : edit_.deletions) targets[deletion.file.path] = &deletion;
    table_.for_each_file(false, [&](Record record, std::string_view /*kind*/, size_t /*age*/) {
      const auto target = targets.find(table_.locate(record.at("path").text()));
      if (target == targets.end()) return;
      const Tree add = Tree::of(record);
      text += action_line("remove", Tree::object({{"path", add["path"]},
                                                  {"deletionTimestamp", now_},
                                                  {"dataChange", changes_data()},
                                                  {"extendedFileMetadata", true},
                                                  {"partitionValues", add["partitionValues"]},
                                                  {"size", add["size"]},
                                                  {"tags", add["tags"]},
                                                  {"deletionVector", add["deletionVector"]}}));
      if (target->second != nullptr) add_again(add, target->second->file);
      targets.erase(target);
    });
    expect(targets.empty(), "a file that was read is not in its log");
    if (!edit_.deletions.empty())
      files.write(join_path(table_.path, "deletion_vector_" + vectors_id_ + ".bin"), vectors_);
  }

  /// With its new deletion vector.
  void add_again(const Tree& add, const DataFile& file) {
    const DeletionVector& vector = file.deletion_vector.value();
    const UuidBytes id = bytes_of_uuid(value_of_text(vectors_id_, TypeId::Uuid).as_integer());
    Tree statistics = add["stats"].text().empty() ? Tree() : Tree::parse(add["stats"].text());
    statistics.member("numRecords") = file.row_count.value();
    statistics.member("tightBounds") = false;
    const Tree descriptor = Tree::object({{"storageType", "u"},
                                          {"pathOrInlineDv", to_base85({id.data(), id.size()})},
                                          {"offset", vectors_.size()},
                                          {"sizeInBytes", vector.inline_bytes.size()},
                                          {"cardinality", vector.count}});
    vectors_ += framed_deletion_vector(vector.inline_bytes);
    if (vectors_.size() > INT32_MAX)
      fail(ErrorKind::OutOfRange, "The deletion vectors of one commit take over 2 GB");
    text += action_line("add", Tree::object({{"path", add["path"]},
                                             {"partitionValues", add["partitionValues"]},
                                             {"size", add["size"]},
                                             {"modificationTime", add["modificationTime"]},
                                             {"dataChange", true},
                                             {"stats", statistics.json()},
                                             {"tags", add["tags"]},
                                             {"clusteringProvider", add["clusteringProvider"]},
                                             {"deletionVector", descriptor}}));
  }

  const std::string& stored_name(size_t field) const { return table_.fields[field].stored_names[0]; }
  bool changes_data() const { return edit_.operation != Operation::Compact; }

  const DeltaSnapshot& table_;
  const TableEdit& edit_;
  const int64_t now_ = milliseconds_now();
  const std::string vectors_id_ = unique_uuid();
  /// The file of deletion vectors, which starts with its format's version.
  std::string vectors_ = "\1";
};

class DeltaVersion final : public TableVersion {
 public:
  DeltaVersion(std::shared_ptr<const DeltaSnapshot> table, FileAccess& access)
      : table_(std::move(table)), access_(access) {}

  SnapshotPtr snapshot() const override { return table_; }

  WriteRules rules(Operation operation) const override {
    constexpr uint64_t kUsualFileBytes = 256 << 20;
    check_delta_writable(*table_, operation);
    WriteRules rules{Format::Delta, table_->path};
    for (const size_t field : table_->partition_fields)
      rules.partitions.push_back({.field = field, .name = table_->fields[field].stored_names[0]});
    if (has_writer_feature(table_->protocol, "deletionVectors") &&
        same_name(property("delta.enableDeletionVectors"), "true"))
      rules.deletes = WriteRules::Deletes::Record;
    rules.file_bytes = parse_memory_size(property("delta.targetFileSize")).value_or(kUsualFileBytes);
    return rules;
  }

  std::string definition() const override {
    const Tree& metadata = table_->metadata;
    // A checkpoint and a commit spell the same metadata in different orders.
    std::map<std::string, std::string> properties;
    for (const std::string& key : metadata["configuration"].keys()) properties[key] = property(key);
    return Tree::array({metadata["id"], metadata["schemaString"], metadata["partitionColumns"],
                        table_->protocol["minWriterVersion"], table_->protocol["writerFeatures"],
                        encode_parameters(properties)})
        .json();
  }

  Publish prepare(const TableEdit& edit, NewFiles& files) const override {
    return [this, text = DeltaCommit(*table_, edit, files).text] {
      const int64_t version = table_->segment.version + 1;
      const std::string path = join_path(table_->log.folder(), fmt::format("{:020}.json", version));
      if (!access_.stores().of(path)->put_if_absent(path, text)) return false;
      checkpoint_if_due(version, text);
      return true;
    };
  }

 private:
  std::string_view property(std::string_view key) const {
    return table_->metadata["configuration"][key].text();
  }

  void checkpoint_if_due(int64_t version, const std::string& commit) const noexcept {
    constexpr uint64_t kUsualInterval = 10;
    try {
      const uint64_t interval = parse_count(property("delta.checkpointInterval")).value_or(kUsualInterval);
      if (version == 0 ||
          table_->segment.commits.size() + (table_->segment.checkpoint.empty() ? 0 : 1) < interval ||
          has_writer_feature(table_->protocol, "v2Checkpoint"))
        return;
      DeltaLog::Segment segment = table_->segment;
      segment.version = version;
      segment.commits.insert(segment.commits.begin(), commit);
      write_delta_checkpoint(DeltaSnapshot(table_->path, table_->log, std::move(segment)), access_);
    } catch (const std::exception&) {
      // The commit stands, and the next one tries again.
      return;
    }
  }

  const std::shared_ptr<const DeltaSnapshot> table_;
  FileAccess& access_;
};

class DeltaFolder final : public TableHome {
 public:
  explicit DeltaFolder(const std::string& folder) : TableHome(Format::Delta, folder) {}

  std::optional<SnapshotRequest> locate(FileAccess& /*access*/) const override {
    return SnapshotRequest{name};
  }

  std::unique_ptr<TableVersion> open(FileAccess& access) const override {
    DeltaLog log(name, access);
    if (log.is_empty()) return nullptr;
    DeltaLog::Segment latest = log.segment_of({});
    return std::make_unique<DeltaVersion>(
        std::make_shared<DeltaSnapshot>(name, std::move(log), std::move(latest)), access);
  }

  std::unique_ptr<TableVersion> draft(const NewTable& table, FileAccess& access) const override {
    require_unused_folder(name, access);
    std::optional<int64_t> no_ids;
    Tree fields, partitions = Tree::array({}), properties = Tree::object({});
    for (size_t i = 0; i < table.fields.size(); ++i)
      fields.append(delta_field(table.fields[i], table.is_required[i], no_ids));
    for (const PartitionField& partition : table.partitions) {
      if (partition.transform != "identity")
        fail(ErrorKind::NotImplemented, "Delta partitions by columns alone, and not by {}",
             partition.transform);
      partitions.append(table.fields[partition.field].name);
    }
    if (table.partitions.size() == table.fields.size())
      fail(ErrorKind::Binder, "A Delta table needs a column that it is not partitioned by");
    for (const auto& [key, value] : table.properties) properties.member(key) = value;
    const Tree metadata =
        Tree::object({{"id", unique_uuid()},
                      {"format", Tree::object({{"provider", "parquet"}, {"options", Tree::object({})}})},
                      {"schemaString", Tree::object({{"type", "struct"}, {"fields", fields}}).json()},
                      {"partitionColumns", partitions},
                      {"configuration", properties},
                      {"createdTime", milliseconds_now()}});
    DeltaLog::Segment start{
        -1, {}, {action_line("protocol", protocol_for(table)) + action_line("metaData", metadata)}};
    return std::make_unique<DeltaVersion>(
        std::make_shared<DeltaSnapshot>(name, DeltaLog(name, access), std::move(start)), access);
  }
};

}  // namespace

TableHomePtr delta_folder(const std::string& folder) { return std::make_shared<DeltaFolder>(folder); }

}  // namespace thresher::lake
