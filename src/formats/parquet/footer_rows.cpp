// Field numbers, and the order of each list of names, are those of parquet.thrift.

#include "formats/parquet/footer_rows.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "formats/parquet/thrift.h"
#include "kernels/utf8.h"
#include "types/value_text.h"

namespace thresher::parquet {
namespace {

constexpr std::string_view kStoredTypeNames[] = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                                 "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
constexpr std::string_view kRepetitionNames[] = {"REQUIRED", "OPTIONAL", "REPEATED"};
constexpr std::string_view kConvertedTypeNames[] = {"UTF8",
                                                    "MAP",
                                                    "MAP_KEY_VALUE",
                                                    "LIST",
                                                    "ENUM",
                                                    "DECIMAL",
                                                    "DATE",
                                                    "TIME_MILLIS",
                                                    "TIME_MICROS",
                                                    "TIMESTAMP_MILLIS",
                                                    "TIMESTAMP_MICROS",
                                                    "UINT_8",
                                                    "UINT_16",
                                                    "UINT_32",
                                                    "UINT_64",
                                                    "INT_8",
                                                    "INT_16",
                                                    "INT_32",
                                                    "INT_64",
                                                    "JSON",
                                                    "BSON",
                                                    "INTERVAL"};
constexpr std::string_view kLogicalTypeNames[] = {
    "",    "String", "Map",  "List", "Enum", "Decimal", "Date",    "Time",     "Timestamp", "Interval",
    "Int", "Null",   "Json", "Bson", "UUID", "Float16", "Variant", "Geometry", "Geography", "Unknown"};
constexpr std::string_view kCodecNames[] = {"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO",
                                            "BROTLI",       "LZ4",    "ZSTD", "LZ4_RAW"};
constexpr std::string_view kEncodingNames[] = {
    "PLAIN",          "GROUP_VAR_INT",       "PLAIN_DICTIONARY",        "RLE",
    "BIT_PACKED",     "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY",
    "RLE_DICTIONARY", "BYTE_STREAM_SPLIT"};
constexpr std::string_view kPageTypeNames[] = {"DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"};

/// A number that is newer than this reader stands for itself.
std::string constant_name(std::span<const std::string_view> names, int64_t number) {
  return number >= 0 && number < std::ssize(names) ? std::string(names[number]) : std::to_string(number);
}

template <typename Number>
Value name_or_null(std::span<const std::string_view> names, std::optional<Number> number) {
  return number ? Value::string(constant_name(names, static_cast<int64_t>(*number))) : Value(TypeId::Varchar);
}

Value count_or_null(std::optional<int64_t> count) {
  return count ? Value::integer(TypeId::BigInt, *count) : Value(TypeId::BigInt);
}

std::string logical_type_parameters(const Annotation& annotation) {
  const auto unit = [&](TimeUnit member, const char* name) {
    return annotation.unit == member ? name : "<null>";
  };
  switch (annotation.kind) {
    case Meaning::Decimal:
      return fmt::format("scale={}, precision={}", annotation.scale, annotation.precision);
    case Meaning::Integer:
      return fmt::format("bitWidth={}, isSigned={:d}", annotation.bit_width, annotation.is_signed);
    case Meaning::Time:
    case Meaning::Timestamp:
      return fmt::format("isAdjustedToUTC={:d}, unit=TimeUnit(MILLIS={}, MICROS={}, NANOS={})",
                         annotation.is_adjusted_to_utc, unit(TimeUnit::Millis, "MilliSeconds()"),
                         unit(TimeUnit::Micros, "MicroSeconds()"), unit(TimeUnit::Nanos, "NanoSeconds()"));
    default: return "";
  }
}

Value logical_type_text(const SchemaElement& element) {
  if (!element.has_logical_type) return Value(TypeId::Varchar);
  return Value::string(fmt::format("{}Type({})",
                                   kLogicalTypeNames[static_cast<size_t>(element.annotation.kind)],
                                   logical_type_parameters(element.annotation)));
}

/// Notes the type that is read for each element. A repeated one has the type of its whole list or map.
void note_read_types(const SchemaNode& node, std::vector<Value>& types) {
  for (const SchemaNode& child : node.children) note_read_types(child, types);
  types[node.element] = Value::string(node.type.to_string());
  const bool wraps_items = node.kind == SchemaNode::Kind::List || node.kind == SchemaNode::Kind::Map;
  if (wraps_items && node.children[0].element != node.element) types[node.element + 1] = types[node.element];
}

/// Fills one row of `parquet_metadata` from a ColumnChunk structure.
class ChunkRow {
 public:
  explicit ChunkRow(const ColumnLayout& layout) : layout_(layout) {
    for (const Field& field : chunk_row_fields()) values.emplace_back(field.type);
    Value& pairs = at("key_value_metadata");
    pairs = Value::nested(pairs.type(), {});
  }

  Value& at(std::string_view name) {
    return values[std::ranges::find(chunk_row_fields(), name, &Field::name) - chunk_row_fields().begin()];
  }

  void read(const ThriftField& field) {
    switch (field.id) {
      case 2: return read_number(field, "file_offset");
      case 3: return read_struct(field, [&](const ThriftField& inner) { read_column(inner); });
      case 4: return read_number(field, "offset_index_offset");
      case 5: return read_number(field, "offset_index_length");
      case 6: return read_number(field, "column_index_offset");
      case 7: return read_number(field, "column_index_length");
      default: return;
    }
  }

  std::vector<Value> values;

 private:
  /// Some writers have put fields of their own under numbers that the format gave out later.
  void read_number(const ThriftField& field, std::string_view name) {
    if (field.wire == Wire::I32 || field.wire == Wire::I64) at(name) = count_or_null(field.integer());
  }

  void read_name(const ThriftField& field, std::span<const std::string_view> names, std::string_view name) {
    at(name) = Value::string(constant_name(names, field.integer()));
  }

  template <typename ReadItem>
  void read_joined(const ThriftField& list, std::string_view name, ReadItem read_item) {
    std::vector<std::string> items;
    for (uint64_t left = list.list_size(); left > 0; --left) items.emplace_back(read_item());
    std::string text = fmt::to_string(fmt::join(items, ", "));
    expect(is_valid_utf8(text), "a column's name is not valid UTF-8");
    at(name) = Value::string(std::move(text));
  }

  /// `read_member` gives the value of a field of an item, whose ids count from 1.
  template <typename ReadMember>
  void read_structures(const ThriftField& list, std::string_view name, ReadMember read_member) {
    if (list.wire != Wire::List) return;
    const LogicalType type = at(name).type();
    const LogicalType& item = type.children()[0].type;
    std::vector<Value> items;
    for (uint64_t left = list.list_size(); left > 0; --left) {
      std::vector<Value> members;
      for (const Field& member : item.children()) members.emplace_back(member.type);
      read_struct(list.bytes, [&](const ThriftField& field) {
        if (field.id >= 1 && field.id <= std::ssize(members)) members[field.id - 1] = read_member(field);
      });
      expect(!members[0].is_null(), "its metadata is malformed");
      items.push_back(Value::nested(item, std::move(members)));
    }
    at(name) = Value::nested(type, std::move(items));
  }

  static Value read_blob(const ThriftField& field) {
    return Value::string(std::string(text_of(field.binary())), TypeId::Blob);
  }

  static Value read_page_count(const ThriftField& field) {
    if (field.id == 1) return Value::string(constant_name(kPageTypeNames, field.integer()));
    if (field.id == 2) return Value::string(constant_name(kEncodingNames, field.integer()));
    return Value::integer(TypeId::Integer, static_cast<int32_t>(field.integer()));
  }

  void read_column(const ThriftField& field) {
    ByteCursor& bytes = field.bytes;
    switch (field.id) {
      case 1: return read_name(field, kStoredTypeNames, "type");
      case 2:
        return read_joined(field, "encodings", [&] { return constant_name(kEncodingNames, bytes.zigzag()); });
      case 3:
        return read_joined(field, "path_in_schema", [&] { return text_of(bytes.take(bytes.varint())); });
      case 4: return read_name(field, kCodecNames, "compression");
      case 5: return read_number(field, "num_values");
      case 6: return read_number(field, "total_uncompressed_size");
      case 7: return read_number(field, "total_compressed_size");
      case 8: return read_structures(field, "key_value_metadata", read_blob);
      case 9: return read_number(field, "data_page_offset");
      case 10: return read_number(field, "index_page_offset");
      case 11: return read_number(field, "dictionary_page_offset");
      case 12: return read_struct(field, [&](const ThriftField& inner) { read_statistic(inner); });
      case 13: return read_structures(field, "encoding_stats", read_page_count);
      case 14: return read_number(field, "bloom_filter_offset");
      case 15: return read_number(field, "bloom_filter_length");
      default: return;
    }
  }

  void read_bound(const ThriftField& field, std::string_view name) {
    if (const Value bound = decode_bound(field.binary(), layout_); !bound.is_null())
      at(name) = Value::string(value_text(bound));
  }

  void read_flag(const ThriftField& field, std::string_view name) {
    at(name) = Value::boolean(field.wire == Wire::True);
  }

  void read_statistic(const ThriftField& field) {
    switch (field.id) {
      case 1: return read_bound(field, "stats_max");
      case 2: return read_bound(field, "stats_min");
      case 3: return read_number(field, "stats_null_count");
      case 4: return read_number(field, "stats_distinct_count");
      case 5: return read_bound(field, "stats_max_value");
      case 6: return read_bound(field, "stats_min_value");
      case 7: return read_flag(field, "max_is_exact");
      case 8: return read_flag(field, "min_is_exact");
      case 9: return read_number(field, "stats_nan_count");
      default: return;
    }
  }

  const ColumnLayout& layout_;
};

}  // namespace

const std::vector<Field>& schema_row_fields() {
  using enum TypeId;
  static const std::vector<Field> fields = {{"name", Varchar},          {"type", Varchar},
                                            {"type_length", Varchar},   {"repetition_type", Varchar},
                                            {"num_children", BigInt},   {"converted_type", Varchar},
                                            {"scale", BigInt},          {"precision", BigInt},
                                            {"field_id", BigInt},       {"logical_type", Varchar},
                                            {"thresher_type", Varchar}, {"column_id", BigInt}};
  return fields;
}

FooterRows schema_rows(const Footer& footer) {
  std::vector<Value> types(footer.elements().size(), Value(TypeId::Varchar));
  for (const SchemaNode& column : footer.columns()) note_read_types(column, types);
  FooterRows rows;
  for (const SchemaElement& element : footer.elements()) {
    rows.push_back({Value::string(element.name), name_or_null(kStoredTypeNames, element.type),
                    name_or_null({}, element.length), name_or_null(kRepetitionNames, element.repetition),
                    count_or_null(element.child_count),
                    name_or_null(kConvertedTypeNames, element.converted_type), count_or_null(element.scale),
                    count_or_null(element.precision), count_or_null(element.field_id),
                    logical_type_text(element), types[rows.size()], count_or_null(std::ssize(rows))});
  }
  return rows;
}

const std::vector<Field>& pair_row_fields() {
  static const std::vector<Field> fields = {{"key", TypeId::Blob}, {"value", TypeId::Blob}};
  return fields;
}

FooterRows pair_rows(const Footer& footer) {
  constexpr int kPairsField = 5;
  FooterRows rows;
  ByteCursor bytes(footer.bytes());
  read_struct(bytes, [&](const ThriftField& field) {
    if (field.id != kPairsField) return;
    for (uint64_t left = field.list_size(); left > 0; --left) {
      std::vector<Value>& pair = rows.emplace_back(2, Value(TypeId::Blob));
      read_struct(bytes, [&](const ThriftField& part) {
        if (part.id == 1 || part.id == 2)
          pair[part.id - 1] = Value::string(std::string(text_of(part.binary())), TypeId::Blob);
      });
    }
  });
  return rows;
}

const std::vector<Field>& file_row_fields() {
  using enum TypeId;
  static const std::vector<Field> fields = {
      {"created_by", Varchar},           {"num_rows", BigInt},
      {"num_row_groups", BigInt},        {"format_version", BigInt},
      {"encryption_algorithm", Varchar}, {"footer_signing_key_metadata", Varchar},
      {"file_size_bytes", UBigInt},      {"footer_size", UBigInt}};
  return fields;
}

FooterRows file_rows(const Footer& footer, uint64_t file_size) {
  enum : uint8_t { Version = 1, RowCount = 3, CreatedBy = 6 };
  Value writer(TypeId::Varchar);
  std::optional<int64_t> version;
  std::optional<int64_t> row_count;
  ByteCursor bytes(footer.bytes());
  read_struct(bytes, [&](const ThriftField& field) {
    if (field.id == Version) version = field.integer();
    if (field.id == RowCount) row_count = field.integer();
    if (field.id != CreatedBy) return;
    if (const std::string_view text = text_of(field.binary()); is_valid_utf8(text))
      writer = Value::string(std::string(text));
  });
  return {{writer, count_or_null(row_count), count_or_null(std::ssize(footer.row_group_sizes())),
           count_or_null(version), Value(TypeId::Varchar), Value(TypeId::Varchar),
           Value::integer(TypeId::UBigInt, file_size),
           Value::integer(TypeId::UBigInt, footer.bytes().size())}};
}

const std::vector<Field>& chunk_row_fields() {
  using enum TypeId;
  static const std::vector<Field> fields = {
      {"row_group_id", BigInt},
      {"row_group_num_rows", BigInt},
      {"row_group_num_columns", BigInt},
      {"row_group_bytes", BigInt},
      {"column_id", BigInt},
      {"file_offset", BigInt},
      {"num_values", BigInt},
      {"path_in_schema", Varchar},
      {"type", Varchar},
      {"stats_min", Varchar},
      {"stats_max", Varchar},
      {"stats_null_count", BigInt},
      {"stats_distinct_count", BigInt},
      {"stats_min_value", Varchar},
      {"stats_max_value", Varchar},
      {"compression", Varchar},
      {"encodings", Varchar},
      {"index_page_offset", BigInt},
      {"dictionary_page_offset", BigInt},
      {"data_page_offset", BigInt},
      {"total_compressed_size", BigInt},
      {"total_uncompressed_size", BigInt},
      {"key_value_metadata", LogicalType::map(Blob, Blob)},
      {"bloom_filter_offset", BigInt},
      {"bloom_filter_length", BigInt},
      {"min_is_exact", Boolean},
      {"max_is_exact", Boolean},
      {"row_group_compressed_bytes", BigInt},
      {"encoding_stats", LogicalType::list(LogicalType::structure(
                             {{"page_type", Varchar}, {"encoding", Varchar}, {"count", Integer}}))},
      {"stats_nan_count", BigInt},
      {"column_index_offset", BigInt},
      {"column_index_length", BigInt},
      {"offset_index_offset", BigInt},
      {"offset_index_length", BigInt}};
  return fields;
}

FooterRows chunk_rows(const Footer& footer, size_t row_group) {
  enum : uint8_t { Columns = 1, Size = 2, CompressedSize = 6 };
  std::vector<ChunkRow> chunks;
  std::optional<int64_t> size;
  std::optional<int64_t> compressed_size;
  ByteCursor bytes(footer.row_group_bytes(row_group));
  read_struct(bytes, [&](const ThriftField& field) {
    if (field.id == Size) size = field.integer();
    if (field.id == CompressedSize) compressed_size = field.integer();
    for (uint64_t left = field.id == Columns ? field.list_size() : 0; left > 0; --left) {
      expect(chunks.size() < footer.leaves().size(), "it does not match the schema");
      ChunkRow& chunk = chunks.emplace_back(footer.leaves()[chunks.size()]);
      read_struct(bytes, [&](const ThriftField& inner) { chunk.read(inner); });
    }
  });
  expect(chunks.size() == footer.leaves().size(), "it does not match the schema");
  FooterRows rows;
  for (ChunkRow& chunk : chunks) {
    chunk.at("row_group_id") = count_or_null(row_group);
    chunk.at("row_group_num_rows") = count_or_null(footer.row_group_sizes()[row_group]);
    chunk.at("row_group_num_columns") = count_or_null(chunks.size());
    chunk.at("row_group_bytes") = count_or_null(size);
    chunk.at("row_group_compressed_bytes") = count_or_null(compressed_size);
    chunk.at("column_id") = count_or_null(rows.size());
    rows.push_back(std::move(chunk.values));
  }
  return rows;
}

}  // namespace thresher::parquet
