#include "api/table_partitioning.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/names.h"
#include "formats/label_order.h"
#include "functions/cast/child_cast.h"
#include "kernels/hash.h"
#include "kernels/repartitioner.h"
#include "scan/scan_needs.h"
#include "scan/table_scan.h"

namespace thresher {
namespace {

std::vector<size_t> all_channels(const ScanPlan& table) {
  std::vector<size_t> channels(table.fields().size());
  std::iota(channels.begin(), channels.end(), size_t{0});
  return channels;
}

template <typename Consumer>
void for_each_batch(const ScanPlanPtr& table, const Consumer& consume) {
  const ScanRequest request{.source = table, .fields = all_channels(*table), .output = all_channels(*table)};
  TableScan scan(request);
  Batch batch;
  for (size_t morsel = 0; morsel < table->morsel_count(); ++morsel) {
    scan.open(morsel);
    while (scan.next(batch)) {
      if (batch.selected_count() > 0) consume(batch);
    }
  }
}

size_t find_channel(const std::vector<Field>& fields, const std::string& key) {
  const bool is_exact = std::ranges::count(fields, key, &Field::name) > 0;
  const auto matches = [&](const Field& field) {
    return is_exact ? field.name == key : same_name(field.name, key);
  };
  const auto count = std::ranges::count_if(fields, matches);
  if (count == 1) return std::ranges::find_if(fields, matches) - fields.begin();
  if (count > 1) fail(ErrorKind::Binder, "The column name \"{}\" is ambiguous", key);
  std::vector<std::string> names;
  for (const Field& field : fields) names.push_back(field.name);
  fail(ErrorKind::Binder, "There is no column named \"{}\"{}", key, suggestion(key, names));
}

struct PartitionKey {
  size_t channel;
  /// Of a column that has ENUMs.
  std::optional<ChildCast> to_labels;
};

PartitionKey find_key(const std::vector<Field>& fields, const std::string& name) {
  PartitionKey key{find_channel(fields, name)};
  const LogicalType& type = fields[key.channel].type;
  if (const LogicalType text = with_enums_as_text(type); text != type.plain())
    key.to_labels.emplace(bind_cast(type, text), text);
  return key;
}

}  // namespace

std::vector<Cursor> partition_table(const Table& table, std::span<const std::string> keys, size_t count,
                                    const Hasher& hasher, uint64_t seed) {
  if (keys.empty()) fail(ErrorKind::InvalidInput, "Partitioning needs at least one key column");
  std::vector<PartitionKey> columns;
  for (const std::string& key : keys) columns.push_back(find_key(table.fields(), key));

  std::vector<Cursor> partitions;
  Repartitioner repartitioner({}, count, hasher, seed, [&](size_t partition, Batch batch) {
    partitions[partition].append(std::move(batch));
  });
  while (partitions.size() < count) partitions.push_back({Cursor::Kind::Rows, table.fields(), {}});
  const Array<uint64_t> hashes(kBatchCapacity);
  for_each_batch(table.plan_scan(ScanNeeds::all_of(table.fields().size())), [&](const Batch& batch) {
    const Rows rows = batch.rows();
    std::fill_n(hashes.data(), rows.count, hasher.start(seed));
    for (const auto& [channel, to_labels] : columns) {
      const Vector& column = batch.columns[channel];
      fold_key(hasher, to_labels ? (*to_labels)(column, rows.indices, rows.count) : column, rows,
               hashes.data());
    }
    for (size_t i = 0; i < rows.count; ++i) hashes[i] = Repartitioner::partition_of(hashes[i], count);
    repartitioner.route(batch, hashes.data());
  });
  repartitioner.flush();
  return partitions;
}

}  // namespace thresher
