#include "formats/avro/avro_schema.h"

#include <map>

#include "base/error.h"
#include "formats/corruption.h"
#include "formats/files/field_names.h"
#include "functions/json/document.h"

namespace thresher::avro {

namespace {

/// A schema can use a named type twice at each level, and so double its size.
constexpr size_t kMostSchemaNodes = 1'000'000;

Text text_member(Json object, Text key) {
  const std::optional<Json> member = find_member(object, key);
  return member && !member->is_array() && !member->is_object() ? member->text() : "";
}

int64_t count_member(Json object, Text key) {
  const std::optional<Json> member = find_member(object, key);
  const double number = member ? number_of(*member).value_or(-1) : 0;
  expect(number >= 0 && number <= INT32_MAX, "its schema has a size that is out of range");
  return static_cast<int64_t>(number);
}

Json required_member(Json object, Text key) {
  const std::optional<Json> member = find_member(object, key);
  if (!member) throw Corruption(fmt::format("a type of its schema lacks \"{}\"", key));
  return *member;
}

size_t size_of(const AvroType& type) {
  size_t size = 1;
  for (const AvroType& child : type.children) size += size_of(child);
  return size;
}

std::vector<Field> fields_of(std::vector<std::string> names, const std::vector<AvroType>& types) {
  make_names_distinct(names);
  std::vector<Field> fields;
  for (size_t i = 0; i < names.size(); ++i) fields.push_back({names[i], types[i].type});
  return fields;
}

/// A logical type that is unknown, or does not suit its encoding, is ignored, as the specification asks.
void apply_logical_type(Json schema, AvroType& type) {
  const Text name = text_member(schema, "logicalType");
  const TypeId base = type.type.id();
  const bool is_fixed = type.encoding == AvroType::Encoding::Fixed;
  const bool is_local = name.starts_with("local-") || text_member(schema, "adjust-to-utc") == "false";
  if (name == "decimal" && base == TypeId::Blob) {
    const auto precision = static_cast<int>(count_member(schema, "precision"));
    const auto scale = static_cast<int>(count_member(schema, "scale"));
    if (precision > 38) fail(ErrorKind::NotImplemented, "Not supported: Avro decimals of over 38 digits");
    if (precision > 0 && scale <= precision) type.type = LogicalType::decimal(precision, scale);
  } else if (name == "uuid" && is_fixed && type.factor == 16) {
    type.type = TypeId::Uuid;
  } else if (name == "duration" && is_fixed && type.factor == 12) {
    type.type = TypeId::Interval;
  } else if (name == "date" && base == TypeId::Integer) {
    type.type = TypeId::Date;
  } else if ((name == "time-millis" && base == TypeId::Integer) ||
             (name == "time-micros" && base == TypeId::BigInt)) {
    type = {type.encoding, TypeId::Time, name == "time-millis" ? 1000 : 1};
  } else if (base == TypeId::BigInt && name.ends_with("timestamp-nanos")) {
    type.type = is_local ? TypeId::TimestampNs : TypeId::TimestampTzNs;
  } else if (base == TypeId::BigInt &&
             (name.ends_with("timestamp-millis") || name.ends_with("timestamp-micros"))) {
    type = {type.encoding, is_local ? TypeId::Timestamp : TypeId::TimestampTz,
            name.ends_with("millis") ? 1000 : 1};
  }
}

class SchemaParser {
 public:
  AvroType parse(Json schema, size_t depth) {
    expect(depth < 2 * LogicalType::kMaxDepth && ++size_ < kMostSchemaNodes,
           "its schema is too large or too deep");
    if (schema.is_array()) return parse_union(schema, depth);
    if (!schema.is_object()) return named(schema.text());
    const Text kind = text_member(schema, "type");
    const bool has_name = kind == "record" || kind == "error" || kind == "enum" || kind == "fixed";
    const std::string name = has_name ? short_name(text_member(schema, "name")) : "";
    // Names are told apart by their namespaces only where those are spelled out.
    const std::string full_name = fmt::format("{}.{}", text_member(schema, "namespace"), name);
    if (has_name) named_[name].reset();
    AvroType type = has_name || kind == "array" || kind == "map"
                        ? parse_complex(schema, kind, depth)
                        : parse(required_member(schema, "type"), depth + 1);
    apply_logical_type(schema, type);
    if (has_name) {
      expect((size_ += size_of(type)) < kMostSchemaNodes, "its schema is too large or too deep");
      named_[name] = named_[full_name] = named_[std::string(text_member(schema, "name"))] = type;
    }
    return type;
  }

 private:
  using enum AvroType::Encoding;

  static std::string short_name(Text name) { return std::string(name.substr(name.rfind('.') + 1)); }

  AvroType named(Text name) {
    static const std::map<Text, AvroType> primitives = {
        {"null", {Nothing, TypeId::Null}},  {"boolean", {Boolean, TypeId::Boolean}},
        {"int", {Varint, TypeId::Integer}}, {"long", {Varint, TypeId::BigInt}},
        {"float", {Float, TypeId::Float}},  {"double", {Double, TypeId::Double}},
        {"bytes", {Bytes, TypeId::Blob}},   {"string", {Bytes, TypeId::Varchar}}};
    if (const auto found = primitives.find(name); found != primitives.end()) return found->second;
    auto found = named_.find(std::string(name));
    if (found == named_.end()) found = named_.find(short_name(name));
    if (found == named_.end()) throw Corruption(fmt::format("its schema has no type named \"{}\"", name));
    const std::optional<AvroType>& type = found->second;
    if (!type)
      fail(ErrorKind::NotImplemented, "Not supported: the Avro type {}, which contains itself", name);
    expect((size_ += size_of(*type)) < kMostSchemaNodes, "its schema is too large or too deep");
    return *type;
  }

  AvroType parse_union(Json schema, size_t depth) {
    AvroType type{Union};
    std::vector<std::string> names;
    for (const auto [key, branch] : JsonEntries(schema)) {
      AvroType member = parse(branch, depth + 1);
      expect(member.encoding != Union, "a union of its schema is directly inside another");
      const Text kind = branch.is_object() ? text_member(branch, "type") : branch.text();
      if (kind == "null" && !type.null_branch) {
        type.null_branch = type.children.size();
        continue;
      }
      names.push_back(short_name(text_member(branch, "name").empty() ? kind : text_member(branch, "name")));
      type.children.push_back(std::move(member));
    }
    if (names.size() == 1) type.type = type.children[0].type;
    if (names.size() > 1) type.type = LogicalType::union_of(fields_of(names, type.children));
    return type;
  }

  AvroType parse_complex(Json schema, Text kind, size_t depth) {
    if (kind == "fixed") return {Fixed, TypeId::Blob, count_member(schema, "size")};
    if (kind == "array") {
      AvroType item = parse(required_member(schema, "items"), depth + 1);
      return {List, LogicalType::list(item.type), 1, {item}};
    }
    if (kind == "map") {
      AvroType value = parse(required_member(schema, "values"), depth + 1);
      const LogicalType type = LogicalType::map(TypeId::Varchar, value.type);
      return {List, type, 1, {{Record, type.children()[0].type, 1, {named("string"), value}}}};
    }
    std::vector<std::string> names;
    if (kind == "enum") {
      for (const auto [key, symbol] : JsonEntries(required_member(schema, "symbols"))) {
        expect(!symbol.is_array() && !symbol.is_object(), "a symbol of an enum is no string");
        names.emplace_back(symbol.text());
      }
      return {Varint, LogicalType::enumeration(std::move(names))};
    }
    AvroType record{Record};
    for (const auto [key, field] : JsonEntries(required_member(schema, "fields"))) {
      names.emplace_back(text_member(field, "name"));
      record.children.push_back(parse(required_member(field, "type"), depth + 1));
    }
    if (names.empty()) return named("null");
    record.type = LogicalType::structure(fields_of(names, record.children));
    return record;
  }

  /// A type is absent while it is being defined.
  std::map<std::string, std::optional<AvroType>> named_;
  size_t size_ = 0;
};

}  // namespace

AvroType parse_schema(std::string_view json) {
  JsonReader reader;
  const std::optional<Json> schema = reader.try_read(json);
  if (!schema) throw_corruption("its schema is not JSON");
  return SchemaParser().parse(*schema, 0);
}

}  // namespace thresher::avro
