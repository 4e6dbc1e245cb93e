#include "lake/data_files.h"

#include <algorithm>

#include "formats/parquet/parquet_encoder.h"
#include "formats/parquet/parquet_table.h"
#include "functions/iceberg_transform.h"
#include "lake/new_files.h"
#include "storage/column_statistics.h"
#include "types/temporal_types.h"

namespace thresher::lake {

namespace {

std::optional<LogicalType> scalar_type_for(const LogicalType& type, bool is_delta) {
  using enum TypeId;
  switch (type.id()) {
    case Boolean:
    case Integer:
    case BigInt:
    case Float:
    case Double:
    case Date:
    case Timestamp:
    case TimestampTz:
    case Varchar:
    case Blob:
    case Variant: return type.id();
    case Decimal: return LogicalType::decimal(type.precision(), type.scale());
    case TinyInt:
    case SmallInt: return is_delta ? type.id() : Integer;
    case UTinyInt: return is_delta ? SmallInt : Integer;
    case Null:
    case USmallInt: return Integer;
    case UInteger: return BigInt;
    case UBigInt: return LogicalType::decimal(20, 0);
    case HugeInt: return LogicalType::decimal(LogicalType::kMaxPrecision, 0);
    case Enum:
    case Json: return Varchar;
    case Uuid: return is_delta ? Varchar : Uuid;
    case Time:
    case TimestampNs:
    case TimestampTzNs: return is_delta ? std::nullopt : std::optional<LogicalType>(type.id());
    default: return std::nullopt;
  }
}

/// The stored type under the names that files use, whose ids it appends.
LogicalType named_for_files(const LakeField& field, const LogicalType& stored, Format format,
                            std::vector<std::optional<int32_t>>& ids) {
  if (!field.is_map_entry) ids.emplace_back(field.written_id);
  if (field.has_fixed_size)
    fail(ErrorKind::NotImplemented, "Not supported: writing the Iceberg type fixed, which \"{}\" has",
         field.name);
  if (field.children.empty()) {
    // The parts of a variant have no ids.
    ids.resize(ids.size() + stored.children().size());
    return stored;
  }
  std::vector<Field> children(stored.children().begin(), stored.children().end());
  for (size_t i = 0; i < children.size(); ++i) {
    const LakeField& child = field.children[i];
    if (format == Format::Delta && !child.stored_names.empty()) children[i].name = child.stored_names[0];
    children[i].type = named_for_files(child, children[i].type, format, ids);
  }
  return stored.with_children(std::move(children));
}

/// Drops the bounds that the formats cannot state, or that would swell their metadata.
ColumnStatistics stated_statistics(const ColumnStatistics& known, const LogicalType& type) {
  constexpr size_t kLongestBound = 64;
  ColumnStatistics stated{known.min, known.max, known.null_count};
  if (type.is_floating() && stated.max.is_null()) stated.min = {};
  for (Value* bound : {&stated.min, &stated.max}) {
    if (!type.is_string() || bound->is_null() || bound->as_string().size() <= kLongestBound) continue;
    size_t size = kLongestBound;
    while (size > 0 && (bound->as_string()[size] & 0xC0) == 0x80) --size;
    *bound = bound == &stated.min ? Value::string(bound->as_string().substr(0, size), type) : Value();
  }
  return stated;
}

Value partition_value(const std::optional<std::string>& text, const Snapshot& table,
                      const PartitionField& partition) {
  const LakeField& field = table.fields[partition.field];
  const LogicalType type = partition_key_type(table, partition);
  const Value value = text ? value_of_text(*text, type) : Value(type);
  if (text && value.is_null())
    fail(ErrorKind::OutOfRange, "The partition {} of \"{}\" is out of its type's range", *text, field.name);
  const bool is_instant = partition.transform == "identity" && is_zoned(field.type.id());
  return is_instant ? value.with_type(field.type) : value;
}

}  // namespace

LogicalType column_type_for(const Field& column, Format format) {
  const LogicalType& type = column.type;
  const auto part = [&](const Field& child) { return column_type_for({column.name, child.type}, format); };
  const auto has_name = [](const Field& child) { return !child.name.empty(); };
  if (type.id() == TypeId::List) return LogicalType::list(part(type.children()[0]));
  if (type.id() == TypeId::Map) {
    const std::span entry = type.children()[0].type.children();
    return LogicalType::map(part(entry[0]), part(entry[1]));
  }
  if (type.id() == TypeId::Struct && !type.children().empty() &&
      std::ranges::all_of(type.children(), has_name)) {
    std::vector<Field> fields;
    for (const Field& child : type.children()) fields.push_back({child.name, part(child)});
    return LogicalType::structure(std::move(fields));
  }
  if (std::optional<LogicalType> scalar = scalar_type_for(type, format == Format::Delta)) return *scalar;
  fail(ErrorKind::NotImplemented, "{} cannot hold {}, which the column \"{}\" has. Cast it",
       format == Format::Delta ? "Delta" : "Iceberg", type.to_string(), column.name);
}

std::vector<size_t> written_fields(const Snapshot& table, const WriteRules& rules) {
  std::vector<size_t> fields;
  for (size_t field = 0; field < table.fields.size(); ++field) {
    const bool is_in_log = rules.format == Format::Delta &&
                           std::ranges::count(rules.partitions, field, &PartitionField::field) > 0;
    if (!is_in_log && table.fields[field].type.id() != TypeId::Null) fields.push_back(field);
  }
  return fields;
}

WriteOptions data_file_options(const Snapshot& table, const WriteRules& rules) {
  WriteOptions options{.path = rules.folder,
                       .format = "parquet",
                       .compression = rules.compression,
                       .file_bytes = rules.file_bytes,
                       .file_pattern = std::string(kFilePrefix) + "{uuid}",
                       .is_staged = false};
  for (const size_t index : written_fields(table, rules)) {
    const LakeField& field = table.fields[index];
    options.fields.push_back(
        {rules.format == Format::Delta ? field.stored_names[0] : field.name,
         named_for_files(field, parquet_storage_type(field.type), rules.format, options.field_ids)});
  }
  for (const PartitionField& partition : rules.partitions) options.partition_keys.push_back(partition.name);
  return options;
}

LogicalType partition_key_type(const Snapshot& table, const PartitionField& partition) {
  const LakeField& field = table.fields[partition.field];
  const std::optional<LogicalType> type = IcebergTransform::parse(partition.transform).key_type(field.type);
  if (!type) {
    fail(ErrorKind::NotImplemented, "Not supported: writing partitions by {} of \"{}\", which is {}",
         partition.transform, field.name, field.type.to_string());
  }
  return *type;
}

std::vector<WrittenFile> describe_files(std::span<const FileWriter::SharedFile> files, const Snapshot& table,
                                        const WriteRules& rules, FileAccess& access) {
  const std::vector<size_t> fields = written_fields(table, rules);
  std::vector<WrittenFile> described(files.size());
  const FileEntry place{rules.folder};
  access.for_each({&place, 1}, files.size(), [&](size_t i) {
    WrittenFile& file = described[i];
    file.path = join_path(rules.folder, files[i].path);
    for (size_t key = 0; key < rules.partitions.size(); ++key)
      file.partition.push_back(partition_value(files[i].partition[key], table, rules.partitions[key]));
    const std::shared_ptr<Store> store = access.stores().of(file.path);
    const InputFilePtr input = store->open(store->look_up(file.path));
    file.size = input->size();
    const ScanPlanPtr groups = open_parquet(input, {})->plan_scan(ScanNeeds::all_of(fields.size()));
    file.row_count = static_cast<uint64_t>(groups->row_count());
    for (size_t column = 0; column < fields.size(); ++column) {
      const LogicalType& type = table.fields[fields[column]].type;
      if (type.is_nested() || type.id() == TypeId::Variant) continue;
      SummaryBuilder summary;
      for (size_t group = 0; group < groups->morsel_count(); ++group)
        summary.add(groups->morsel_rows(group), groups->statistics(group, column), {});
      file.statistics[fields[column]] = stated_statistics(summary.finish(), type);
    }
  });
  return described;
}

}  // namespace thresher::lake
