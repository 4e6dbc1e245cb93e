#include "lake/delta/delta_schema.h"

#include <algorithm>
#include <cmath>

#include "types/calendar.h"
#include "types/value_text.h"

namespace thresher::lake {

namespace {

constexpr std::pair<std::string_view, TypeId> kDeltaTypes[] = {
    {"boolean", TypeId::Boolean}, {"byte", TypeId::TinyInt},          {"short", TypeId::SmallInt},
    {"integer", TypeId::Integer}, {"long", TypeId::BigInt},           {"float", TypeId::Float},
    {"double", TypeId::Double},   {"string", TypeId::Varchar},        {"binary", TypeId::Blob},
    {"date", TypeId::Date},       {"timestamp", TypeId::TimestampTz}, {"timestamp_ntz", TypeId::Timestamp},
    {"void", TypeId::Null},       {"variant", TypeId::Variant}};
constexpr std::string_view kBase85Digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";

LakeField parse_delta_type(Record type, std::string_view mapping);

LakeField parse_delta_field(Record field, std::string_view mapping) {
  LakeField result = parse_delta_type(field.at("type"), mapping);
  result.name = field.at("name").text();
  const Record metadata = field["metadata"];
  const bool is_mapped = mapping == "name" || mapping == "id";
  result.stored_names = {is_mapped ? std::string(metadata.at("delta.columnMapping.physicalName").text())
                                   : result.name};
  if (is_mapped) result.written_id = static_cast<int32_t>(metadata.at("delta.columnMapping.id").integer());
  if (mapping == "id") result.id = result.written_id;
  result.is_required = field["nullable"].text() == "false";
  return result;
}

LakeField parse_delta_type(Record type, std::string_view mapping) {
  const std::string_view name = (type.is_object() ? type.at("type") : type).text();
  for (const auto& [spelling, id] : kDeltaTypes) {
    if (name == spelling) return {.type = id};
  }
  const auto part = [&](std::string_view key, std::string_view may_be_null) {
    LakeField field = parse_delta_type(type.at(key), mapping);
    field.is_required = type[may_be_null].text() == "false";
    return field;
  };
  if (const std::optional<LogicalType> decimal = parse_decimal_type(name)) return {.type = *decimal};
  if (name == "array") return make_list_field(part("elementType", "containsNull"));
  if (name == "map")
    return make_map_field(parse_delta_type(type.at("keyType"), mapping),
                          part("valueType", "valueContainsNull"));
  if (name != "struct") fail(ErrorKind::NotImplemented, "Not supported: the Delta type {}", name);
  std::vector<LakeField> fields;
  for (const Record field : type.at("fields").items()) fields.push_back(parse_delta_field(field, mapping));
  return make_struct_field(std::move(fields));
}

Tree delta_type(const LogicalType& type, std::optional<int64_t>& last_id) {
  if (type.is_decimal()) return fmt::format("decimal({},{})", type.precision(), type.scale());
  if (!type.is_nested())
    return std::ranges::find(kDeltaTypes, type.id(), [](const auto& each) { return each.second; })->first;
  const LogicalType& item = type.children()[0].type;
  if (type.id() == TypeId::List)
    return Tree::object(
        {{"type", "array"}, {"elementType", delta_type(item, last_id)}, {"containsNull", true}});
  if (type.id() == TypeId::Map) {
    return Tree::object({{"type", "map"},
                         {"keyType", delta_type(item.children()[0].type, last_id)},
                         {"valueType", delta_type(item.children()[1].type, last_id)},
                         {"valueContainsNull", true}});
  }
  Tree fields;
  for (const Field& field : type.children()) fields.append(delta_field(field, false, last_id));
  return Tree::object({{"type", "struct"}, {"fields", std::move(fields)}});
}

bool is_date_or_moment(TypeId type) {
  return type == TypeId::Date || type == TypeId::Timestamp || type == TypeId::TimestampTz;
}

/// A date, or a time in ISO 8601 with all six digits of its microseconds. Nothing outside the years 1 to
/// 9999.
std::optional<std::string> iso_text(TypeId type, int64_t ticks) {
  const int64_t days = type == TypeId::Date ? ticks : day_of_timestamp(ticks);
  if (days < days_from_civil({1, 1, 1}) || days > days_from_civil({9999, 12, 31})) return std::nullopt;
  std::string date = value_text(Value::integer(TypeId::Date, days));
  if (type == TypeId::Date) return date;
  const int64_t micros = floor_modulo(ticks, kMicrosPerDay);
  return fmt::format("{}T{:02}:{:02}:{:02}.{:06}{}", date, micros / kMicrosPerHour,
                     micros / kMicrosPerMinute % 60, micros / kMicrosPerSecond % 60,
                     micros % kMicrosPerSecond, type == TypeId::TimestampTz ? "Z" : "");
}

}  // namespace

std::vector<LakeField> parse_delta_schema(std::string_view schema, std::string_view mapping) {
  JsonReader reader;
  return parse_delta_type(parse_record(reader, schema), mapping).children;
}

Tree delta_field(const Field& field, bool is_required, std::optional<int64_t>& last_id) {
  Tree metadata = Tree::object({});
  if (last_id) {
    metadata.member("delta.columnMapping.id") = ++*last_id;
    metadata.member("delta.columnMapping.physicalName") = "col-" + unique_uuid();
  }
  return Tree::object({{"name", field.name},
                       {"type", delta_type(field.type, last_id)},
                       {"nullable", !is_required},
                       {"metadata", std::move(metadata)}});
}

std::vector<std::string> delta_features_for(const LogicalType& type) {
  if (type.id() == TypeId::Timestamp) return {"timestampNtz"};
  if (type.id() == TypeId::Variant) return {"variantType"};
  std::vector<std::string> features;
  for (const Field& child : type.children())
    std::ranges::move(delta_features_for(child.type), std::back_inserter(features));
  return features;
}

Value parse_delta_bound(Record stated, const LogicalType& type, bool is_upper) {
  constexpr int kDigitsOfDouble = 15;
  const TypeId id = type.id();
  const bool is_moment = id == TypeId::Timestamp || id == TypeId::TimestampTz;
  if (!stated || !(type.is_integer() || is_moment || id == TypeId::Date || id == TypeId::Varchar ||
                   (type.is_decimal() && type.precision() <= kDigitsOfDouble)))
    return {};
  if (id == TypeId::Varchar && is_upper) {
    std::string text(stated.text());
    // The last character may be one that a writer has put in the place of the rest.
    if (text.ends_with("\x7F") || text.ends_with("\uFFFD"))
      text.resize(text.size() - (text.ends_with("\x7F") ? 1 : 3));
    return value_of_text(text + "\U0010FFFF\U0010FFFF", type);
  }
  Value bound = value_of_text(stated.text(), type);
  if (bound.is_null() || !is_moment) return bound;
  const auto widened = finite_ticks(bound.as_integer() + (is_upper ? 1000 : -1000));
  return widened ? Value::integer(type, *widened) : Value();
}

Tree delta_bound(const Value& value, bool is_upper) {
  const TypeId type = value.type().id();
  if (value.is_null() || type == TypeId::Blob || type == TypeId::Boolean) return {};
  if (value.type().is_floating() && !std::isfinite(value.as_double())) return {};
  if (!is_date_or_moment(type)) return value;
  auto ticks = static_cast<int64_t>(value.as_integer());
  if (!iso_text(type, ticks)) return {};
  // Readers take the bounds of times in milliseconds.
  if (type != TypeId::Date) ticks = floor_divide<int64_t>(ticks + (is_upper ? 999 : 0), 1000) * 1000;
  std::optional<std::string> text = iso_text(type, ticks);
  if (text && type != TypeId::Date) text->erase(text->find('.') + 4, 3);
  return text ? Tree(*text) : Tree();
}

Tree delta_partition_text(const Value& value) {
  if (value.is_null()) return {};
  const TypeId type = value.type().id();
  std::optional<std::string> text =
      is_date_or_moment(type) ? iso_text(type, static_cast<int64_t>(value.as_integer())) : value_text(value);
  if (!text) fail(ErrorKind::OutOfRange, "Delta cannot hold {} in a partition column", value_text(value));
  if (text->empty())
    fail(ErrorKind::InvalidInput,
         "Delta cannot hold an empty text in a partition column: readers take it for NULL");
  if (type == TypeId::Timestamp) std::ranges::replace(*text, 'T', ' ');
  return *text;
}

std::string from_base85(std::string_view text) {
  expect(text.size() % 5 == 0 && text.find_first_not_of(kBase85Digits) == std::string_view::npos,
         "a deletion vector is not in Z85");
  std::string bytes;
  for (; !text.empty(); text.remove_prefix(5)) {
    uint64_t word = 0;
    for (const char digit : text.substr(0, 5)) word = word * kBase85Digits.size() + kBase85Digits.find(digit);
    for (int shift = 24; shift >= 0; shift -= 8) bytes += static_cast<char>(word >> shift);
  }
  return bytes;
}

std::string to_base85(std::string_view bytes) {
  std::string text;
  for (; !bytes.empty(); bytes.remove_prefix(4)) {
    uint32_t word = 0;
    for (const char byte : bytes.substr(0, 4)) word = word << 8 | static_cast<uint8_t>(byte);
    for (uint32_t unit = 85 * 85 * 85 * 85; unit > 0; unit /= 85) text += kBase85Digits[word / unit % 85];
  }
  return text;
}

}  // namespace thresher::lake
