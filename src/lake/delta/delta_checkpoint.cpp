#include "lake/delta/delta_checkpoint.h"

#include "kernels/column_builder.h"
#include "lake/new_files.h"

namespace thresher::lake {

namespace {

/// A column for each kind of action.
std::vector<Field> checkpoint_columns() {
  using enum TypeId;
  const auto record = LogicalType::structure;
  const LogicalType texts = LogicalType::list(Varchar);
  const LogicalType map = LogicalType::map(Varchar, Varchar);
  const LogicalType vector = record({{"storageType", Varchar},
                                     {"pathOrInlineDv", Varchar},
                                     {"offset", Integer},
                                     {"sizeInBytes", Integer},
                                     {"cardinality", BigInt}});
  return {{"protocol", record({{"minReaderVersion", Integer},
                               {"minWriterVersion", Integer},
                               {"readerFeatures", texts},
                               {"writerFeatures", texts}})},
          {"metaData", record({{"id", Varchar},
                               {"name", Varchar},
                               {"description", Varchar},
                               {"format", record({{"provider", Varchar}, {"options", map}})},
                               {"schemaString", Varchar},
                               {"partitionColumns", texts},
                               {"createdTime", BigInt},
                               {"configuration", map}})},
          {"txn", record({{"appId", Varchar}, {"version", BigInt}, {"lastUpdated", BigInt}})},
          {"domainMetadata", record({{"domain", Varchar}, {"configuration", Varchar}, {"removed", Boolean}})},
          {"add", record({{"path", Varchar},
                          {"partitionValues", map},
                          {"size", BigInt},
                          {"modificationTime", BigInt},
                          {"dataChange", Boolean},
                          {"stats", Varchar},
                          {"tags", map},
                          {"deletionVector", vector},
                          {"clusteringProvider", Varchar}})},
          {"remove", record({{"path", Varchar},
                             {"deletionTimestamp", BigInt},
                             {"dataChange", Boolean},
                             {"extendedFileMetadata", Boolean},
                             {"partitionValues", map},
                             {"size", BigInt},
                             {"deletionVector", vector}})}};
}

/// Rows that each have one action.
class CheckpointRows {
 public:
  CheckpointRows() {
    for (const Field& column : columns) builders_.emplace_back(column.type);
  }

  void add(std::string_view kind, const Tree& action) {
    for (size_t i = 0; i < columns.size(); ++i) {
      const Value value = columns[i].name == kind ? action.as_value(columns[i].type) : Value(columns[i].type);
      builders_[i].append(Vector::constant(value), Rows::all(1));
    }
    if (++count % kBatchCapacity == 0) cut();
  }

  void cut() {
    if (builders_[0].size() == 0) return;
    Batch& batch = batches.emplace_back(Batch{.row_count = builders_[0].size()});
    for (ColumnBuilder& builder : builders_) batch.columns.push_back(builder.finish());
  }

  const std::vector<Field> columns = checkpoint_columns();
  std::vector<Batch> batches;
  size_t count = 0;

 private:
  std::vector<ColumnBuilder> builders_;
};

}  // namespace

void write_delta_checkpoint(const DeltaSnapshot& table, FileAccess& access) {
  // The tombstones of a table that sets another time are all kept, which only delays its VACUUM.
  constexpr int64_t kUsualRetention = int64_t{7} * 24 * 3600 * 1000;
  const int64_t oldest_tombstone = table.metadata["configuration"]["delta.deletedFileRetentionDuration"]
                                       ? 0
                                       : milliseconds_now() - kUsualRetention;
  CheckpointRows rows;
  rows.add("protocol", table.protocol);
  rows.add("metaData", table.metadata);
  const auto keep = [&](Record record, std::string_view kind, size_t /*age*/) {
    const Tree action = Tree::of(record);
    const bool has_expired = kind == "remove" && action["deletionTimestamp"].integer_or(0) < oldest_tombstone;
    if (!has_expired && !action["removed"].is_true()) rows.add(kind, action);
  };
  table.for_each_latest("txn", "appId", keep);
  table.for_each_latest("domainMetadata", "domain", keep);
  // Oldest first, which keeps the order of the table's rows.
  std::vector<std::vector<std::pair<std::string_view, Tree>>> recent(table.segment.commits.size());
  table.for_each_file(true, [&](Record action, std::string_view kind, size_t age) {
    age < recent.size() ? void(recent[age].emplace_back(kind, Tree::of(action))) : keep(action, kind, age);
  });
  for (; !recent.empty(); recent.pop_back()) {
    for (const auto& [kind, action] : recent.back()) rows.add(kind, action);
  }
  rows.cut();

  const std::shared_ptr<Store> store = access.stores().of(table.path);
  const auto put = [&](const std::string& name, std::string_view bytes) {
    const std::unique_ptr<OutputFile> file = store->create(join_path(table.log.folder(), name));
    file->write(bytes);
    file->commit();
  };
  const int64_t version = table.segment.version;
  put(fmt::format("{:020}.checkpoint.parquet", version), encode_parquet(rows.columns, {}, rows.batches));
  put("_last_checkpoint", Tree::object({{"version", version}, {"size", rows.count}}).json());
}

}  // namespace thresher::lake
