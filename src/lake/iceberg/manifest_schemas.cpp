#include "lake/iceberg/manifest_schemas.h"

#include <algorithm>

#include "base/error.h"
#include "functions/iceberg_transform.h"
#include "types/temporal_types.h"

namespace thresher::lake {

namespace {

Tree required_field(std::string_view name, int64_t id, Tree type) {
  return Tree::object({{"name", name}, {"type", std::move(type)}, {"field-id", id}});
}

Tree optional_field(std::string_view name, int64_t id, Tree type) {
  Tree field = required_field(name, id, Tree::array({"null", std::move(type)}));
  field.member("default") = Tree();
  return field;
}

Tree record_type(std::string name, std::vector<Tree> fields) {
  return Tree::object(
      {{"type", "record"}, {"name", std::move(name)}, {"fields", Tree::array(std::move(fields))}});
}

Tree list_field(std::string_view name, int64_t id, int64_t item_id, Tree item) {
  return optional_field(
      name, id, Tree::object({{"type", "array"}, {"items", std::move(item)}, {"element-id", item_id}}));
}

/// From the ids of columns. Its value's id follows its key's.
Tree map_field(std::string_view name, int64_t id, int64_t key_id, const char* value) {
  const Tree entry =
      record_type(fmt::format("k{}_v{}", key_id, key_id + 1),
                  {required_field("key", key_id, "int"), required_field("value", key_id + 1, value)});
  return optional_field(name, id,
                        Tree::object({{"type", "array"}, {"logicalType", "map"}, {"items", entry}}));
}

Tree avro_type_of(const PartitionColumn& column) {
  const LogicalType& type = column.type;
  const auto logical = [](const char* base, const char* name) {
    return Tree::object({{"type", base}, {"logicalType", name}});
  };
  if (is_timestamp(type.id())) {
    Tree moment = logical("long", is_in_nanos(type.id()) ? "timestamp-nanos" : "timestamp-micros");
    moment.member("adjust-to-utc") = is_zoned(type.id());
    return moment;
  }
  if (type.is_decimal() || type.id() == TypeId::Uuid) {
    Tree fixed = logical("fixed", type.is_decimal() ? "decimal" : "uuid");
    fixed.member("name") = fmt::format("fixed_{}", column.id);
    fixed.member("size") =
        type.is_decimal() ? shortest_big_endian(kPowersOfTen[type.precision()] - 1).size() : 16;
    if (type.is_decimal()) fixed.member("precision") = type.precision();
    if (type.is_decimal()) fixed.member("scale") = type.scale();
    return fixed;
  }
  switch (type.id()) {
    case TypeId::Boolean: return "boolean";
    case TypeId::BigInt: return "long";
    case TypeId::Float: return "float";
    case TypeId::Double: return "double";
    case TypeId::Varchar: return "string";
    case TypeId::Blob: return "bytes";
    case TypeId::Date: return logical("int", "date");
    case TypeId::Time: return logical("long", "time-micros");
    default: return "int";
  }
}

Tree partition_type(std::span<const PartitionColumn> partition) {
  std::vector<Tree> fields;
  for (const PartitionColumn& column : partition) {
    const auto is_allowed = [](unsigned char byte) {
      return byte < 0x80 && (std::isalnum(byte) != 0 || byte == '_');
    };
    const bool is_avro_name = !column.name.empty() &&
                              std::isdigit(static_cast<unsigned char>(column.name[0])) == 0 &&
                              std::ranges::all_of(column.name, is_allowed);
    fields.push_back(optional_field(is_avro_name ? column.name : fmt::format("_field_{}", column.id),
                                    column.id, avro_type_of(column)));
  }
  return record_type("r102", std::move(fields));
}

}  // namespace

Tree manifest_schema(int64_t version, std::span<const PartitionColumn> partition) {
  std::vector<Tree> file = {required_field("content", 134, "int"),
                            required_field("file_path", 100, "string"),
                            required_field("file_format", 101, "string"),
                            required_field("partition", 102, partition_type(partition)),
                            required_field("record_count", 103, "long"),
                            required_field("file_size_in_bytes", 104, "long"),
                            map_field("column_sizes", 108, 117, "long"),
                            map_field("value_counts", 109, 119, "long"),
                            map_field("null_value_counts", 110, 121, "long"),
                            map_field("nan_value_counts", 137, 138, "long"),
                            map_field("lower_bounds", 125, 126, "bytes"),
                            map_field("upper_bounds", 128, 129, "bytes"),
                            optional_field("key_metadata", 131, "bytes"),
                            list_field("split_offsets", 132, 133, "long"),
                            list_field("equality_ids", 135, 136, "int"),
                            optional_field("sort_order_id", 140, "int"),
                            optional_field("referenced_data_file", 143, "string")};
  if (version >= 3) {
    file.insert(file.end(),
                {optional_field("first_row_id", 142, "long"), optional_field("content_offset", 144, "long"),
                 optional_field("content_size_in_bytes", 145, "long")});
  }
  return record_type(
      "manifest_entry",
      {required_field("status", 0, "int"), optional_field("snapshot_id", 1, "long"),
       optional_field("sequence_number", 3, "long"), optional_field("file_sequence_number", 4, "long"),
       required_field("data_file", 2, record_type("r2", std::move(file)))});
}

Tree manifest_list_schema(int64_t version) {
  const Tree summary = record_type(
      "r508",
      {required_field("contains_null", 509, "boolean"), optional_field("contains_nan", 518, "boolean"),
       optional_field("lower_bound", 510, "bytes"), optional_field("upper_bound", 511, "bytes")});
  std::vector<Tree> fields = {
      required_field("manifest_path", 500, "string"),     required_field("manifest_length", 501, "long"),
      required_field("partition_spec_id", 502, "int"),    required_field("content", 517, "int"),
      required_field("sequence_number", 515, "long"),     required_field("min_sequence_number", 516, "long"),
      required_field("added_snapshot_id", 503, "long"),   required_field("added_files_count", 504, "int"),
      required_field("existing_files_count", 505, "int"), required_field("deleted_files_count", 506, "int"),
      required_field("added_rows_count", 512, "long"),    required_field("existing_rows_count", 513, "long"),
      required_field("deleted_rows_count", 514, "long"),  list_field("partitions", 507, 508, summary),
      optional_field("key_metadata", 519, "bytes")};
  if (version >= 3) fields.push_back(optional_field("first_row_id", 520, "long"));
  return record_type("manifest_file", std::move(fields));
}

}  // namespace thresher::lake
