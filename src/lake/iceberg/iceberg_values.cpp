#include "lake/iceberg/iceberg_values.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "formats/converter.h"
#include "functions/cast.h"
#include "functions/iceberg_transform.h"
#include "kernels/utf8.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/uuid.h"

namespace thresher::lake {

namespace {

constexpr std::pair<std::string_view, TypeId> kIcebergTypes[] = {{"boolean", TypeId::Boolean},
                                                                 {"int", TypeId::Integer},
                                                                 {"long", TypeId::BigInt},
                                                                 {"float", TypeId::Float},
                                                                 {"double", TypeId::Double},
                                                                 {"date", TypeId::Date},
                                                                 {"time", TypeId::Time},
                                                                 {"timestamp", TypeId::Timestamp},
                                                                 {"timestamptz", TypeId::TimestampTz},
                                                                 {"timestamp_ns", TypeId::TimestampNs},
                                                                 {"timestamptz_ns", TypeId::TimestampTzNs},
                                                                 {"string", TypeId::Varchar},
                                                                 {"uuid", TypeId::Uuid},
                                                                 {"binary", TypeId::Blob},
                                                                 {"variant", TypeId::Variant},
                                                                 {"unknown", TypeId::Null}};

Tree iceberg_type(const LogicalType& type, int64_t version, int64_t& last_id) {
  if (type.is_decimal()) return fmt::format("decimal({}, {})", type.precision(), type.scale());
  if (!type.is_nested()) {
    if (version < 3 && (is_in_nanos(type.id()) || type.id() == TypeId::Variant))
      fail(ErrorKind::NotImplemented, "Iceberg cannot hold {} before format-version 3. Cast it",
           type.to_string());
    return std::ranges::find(kIcebergTypes, type.id(), [](const auto& each) { return each.second; })->first;
  }
  if (type.id() == TypeId::Struct)
    return Tree::object(
        {{"type", "struct"}, {"fields", iceberg_fields(type.children(), {}, version, last_id)}});
  const bool is_map = type.id() == TypeId::Map;
  Tree tree = Tree::object({{"type", is_map ? "map" : "list"}});
  const auto add = [&](const std::string& key, const Field& part) {
    tree.member(key + "-id") = ++last_id;
    tree.member(key) = iceberg_type(part.type, version, last_id);
    if (key != "key") tree.member(key + "-required") = false;
  };
  const Field& item = type.children()[0];
  if (is_map) add("key", item.type.children()[0]);
  is_map ? add("value", item.type.children()[1]) : add("element", item);
  return tree;
}

std::string from_hex_digits(std::string_view digits) {
  std::string bytes;
  for (; digits.size() >= 2; digits.remove_prefix(2)) {
    uint8_t byte = 0;
    std::from_chars(digits.begin(), digits.begin() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

Value value_of_json(Record json, const LakeField& field) {
  if (!json) return Value(field.type);
  std::vector<Value> parts;
  if (field.type.id() == TypeId::Struct) {
    for (const LakeField& child : field.children) {
      const Record own = json[std::to_string(child.id.value_or(-1))];
      parts.push_back(own || child.initial_value.is_null() ? value_of_json(own, child) : child.initial_value);
    }
  } else if (field.type.id() == TypeId::List) {
    for (const Record item : json.items()) parts.push_back(value_of_json(item, field.children[0]));
  } else if (field.type.id() == TypeId::Map) {
    const LakeField& entry = field.children[0];
    const std::vector<Record> keys = json["keys"].items();
    const std::vector<Record> values = json["values"].items();
    for (size_t i = 0; i < std::min(keys.size(), values.size()); ++i) {
      parts.push_back(Value::nested(entry.type, {value_of_json(keys[i], entry.children[0]),
                                                 value_of_json(values[i], entry.children[1])}));
    }
  } else {
    const Value value = value_of_text(
        field.type.id() == TypeId::Blob ? from_hex_digits(json.text()) : json.text(), field.type);
    if (value.is_null())
      throw Corruption(fmt::format("the default of \"{}\" is not of its type", field.name));
    return value;
  }
  return Value::nested(field.type, std::move(parts));
}

/// The entry for a field among those of one level of a mapping of names.
Record mapping_of(Record level, int64_t id) {
  for (const Record entry : level.items()) {
    if (entry["field-id"].maybe_integer() == id) return entry;
  }
  return {};
}

LakeField parse_iceberg_type(Record type, Record names) {
  const std::string_view name = (type.is_object() ? type.at("type") : type).text();
  const auto part = [&](const std::string& key) {
    const int64_t id = type.at(key + "-id").integer();
    LakeField field = parse_iceberg_type(type.at(key), mapping_of(names, id)["fields"]);
    field.written_id = static_cast<int32_t>(id);
    field.is_required = type[key + "-required"].text() == "true";
    return field;
  };
  for (const auto& [spelling, id] : kIcebergTypes) {
    if (name == spelling) return {.type = id};
  }
  if (const std::optional<LogicalType> decimal = parse_decimal_type(name)) return {.type = *decimal};
  if (name.starts_with("fixed[")) return {.type = TypeId::Blob, .has_fixed_size = true};
  if (name == "struct") return make_struct_field(parse_iceberg_schema(type, names));
  if (name == "list") return make_list_field(part("element"));
  if (name == "map") return make_map_field(part("key"), part("value"));
  fail(ErrorKind::NotImplemented, "Not supported: the Iceberg type {}", name);
}

}  // namespace

std::vector<LakeField> parse_iceberg_schema(Record schema, Record names) {
  std::vector<LakeField> fields;
  for (const Record stated : schema.at("fields").items()) {
    const int64_t id = stated.at("id").integer();
    const Record mapping = mapping_of(names, id);
    LakeField& field = fields.emplace_back(parse_iceberg_type(stated.at("type"), mapping["fields"]));
    field.name = stated.at("name").text();
    field.id = id;
    for (const Record name : mapping["names"].items()) field.stored_names.emplace_back(name.text());
    field.initial_value = value_of_json(stated["initial-default"], field);
    field.default_value = value_of_json(stated["write-default"], field);
    field.is_required = stated["required"].text() == "true";
    field.written_id = static_cast<int32_t>(id);
  }
  return fields;
}

Tree iceberg_fields(std::span<const Field> fields, const std::vector<bool>& is_required, int64_t version,
                    int64_t& last_id) {
  const int64_t first_id = std::exchange(last_id, last_id + std::ssize(fields)) + 1;
  Tree list = Tree::array({});
  for (size_t i = 0; i < fields.size(); ++i) {
    list.append(Tree::object({{"id", first_id + i},
                              {"name", fields[i].name},
                              {"required", i < is_required.size() && is_required[i]},
                              {"type", iceberg_type(fields[i].type, version, last_id)}}));
  }
  return list;
}

std::string bytes_of_value(const Value& value) {
  const LogicalType& type = value.type();
  if (type.is_string()) return value.as_string();
  if (type.is_decimal()) return shortest_big_endian(value.as_integer());
  if (type.id() == TypeId::Uuid) {
    const UuidBytes bytes = bytes_of_uuid(value.as_integer());
    return {bytes.begin(), bytes.end()};
  }
  return {Vector::constant(value).values<char>(), type.width()};
}

Value value_of_bytes(std::string_view bytes, const LogicalType& type) {
  const size_t size = bytes.size();
  if (type.id() == TypeId::Blob || (type.id() == TypeId::Varchar && is_valid_utf8(bytes)))
    return Value::string(std::string(bytes), type);
  if (type.id() == TypeId::Boolean && size == 1) return Value::boolean(bytes[0] != 0);
  if (type.is_decimal() && size > 0 && size <= sizeof(Int128)) {
    Int128 digits = static_cast<int8_t>(bytes[0]);
    for (const char byte : bytes.substr(1)) digits = digits * 256 + static_cast<uint8_t>(byte);
    return Value::integer(type, digits);
  }
  if (size != sizeof(int32_t) && size != sizeof(int64_t)) return {};
  if (type.is_floating()) {
    const double number =
        size == sizeof(float) ? load_unaligned<float>(bytes.data()) : load_unaligned<double>(bytes.data());
    return std::isnan(number) ? Value() : Value::floating(type, number);
  }
  // A timestamp of four bytes is the date that its column had before.
  const bool is_moment = is_timestamp(type.id()) || type.id() == TypeId::Time || type.id() == TypeId::Date;
  if (!(is_moment && size == type.width()) && !(type.is_integer() && size <= type.width())) return {};
  return Value::integer(type, size == sizeof(int32_t) ? load_unaligned<int32_t>(bytes.data())
                                                      : load_unaligned<int64_t>(bytes.data()));
}

Value value_of_avro(const Value& stored, const LogicalType& type) {
  if (stored.is_null()) return Value(type);
  const LogicalType& own = stored.type();
  // Writers disagree on the logical types of dates and timestamps.
  if (own.is_stored_as_integer() && own.physical() == type.physical() && own.scale() == type.scale())
    return Value::integer(type, stored.as_integer());
  return cast_value(stored, type);
}

}  // namespace thresher::lake
