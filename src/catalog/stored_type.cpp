#include "catalog/stored_type.h"

#include <fmt/format.h>

#include "base/error.h"
#include "catalog/stored_json.h"

namespace thresher {

namespace {

struct StoredTypeName {
  TypeId id;
  std::string_view name;
};

/// Files hold these names, so they never change.
constexpr StoredTypeName kStoredTypeNames[] = {
    {TypeId::Null, "null"},
    {TypeId::Boolean, "boolean"},
    {TypeId::TinyInt, "tinyint"},
    {TypeId::SmallInt, "smallint"},
    {TypeId::Integer, "integer"},
    {TypeId::BigInt, "bigint"},
    {TypeId::HugeInt, "hugeint"},
    {TypeId::UTinyInt, "utinyint"},
    {TypeId::USmallInt, "usmallint"},
    {TypeId::UInteger, "uinteger"},
    {TypeId::UBigInt, "ubigint"},
    {TypeId::Float, "float"},
    {TypeId::Double, "double"},
    {TypeId::Decimal, "decimal"},
    {TypeId::Date, "date"},
    {TypeId::Time, "time"},
    {TypeId::Timestamp, "timestamp"},
    {TypeId::TimestampNs, "timestamp_ns"},
    {TypeId::TimestampTz, "timestamptz"},
    {TypeId::Interval, "interval"},
    {TypeId::Varchar, "varchar"},
    {TypeId::Blob, "blob"},
    {TypeId::TimeNs, "time_ns"},
    {TypeId::TimestampTzNs, "timestamptz_ns"},
    {TypeId::Duration, "duration"},
    {TypeId::IntervalNs, "interval_ns"},
    {TypeId::Uuid, "uuid"},
    {TypeId::WideDecimal, "wide_decimal"},
    {TypeId::Json, "json"},
    {TypeId::Enum, "enum"},
    {TypeId::UHugeInt, "uhugeint"},
    {TypeId::TimeTz, "timetz"},
    {TypeId::Bit, "bit"},
    {TypeId::Variant, "variant"},
    {TypeId::List, "list"},
    {TypeId::Map, "map"},
    {TypeId::Struct, "struct"},
    {TypeId::Union, "union"},
};
static_assert(std::size(kStoredTypeNames) == static_cast<size_t>(TypeId::Union) + 1);

/// An extension's metadata may be any bytes.
std::string write_arrow_form(const ArrowForm& form) {
  StoredObjectWriter object;
  object.string("format", form.format);
  if (!form.extension_name.empty()) object.string("extension", form.extension_name);
  if (!form.extension_metadata.empty()) {
    object.json("metadata", stored_array(form.extension_metadata,
                                         [](unsigned char byte) { return std::to_string(byte); }));
  }
  return object.flag("required", form.is_required).flag("sorted_keys", form.has_sorted_keys).finish();
}

ArrowForm read_arrow_form(Json value) {
  StoredObjectReader object(value);
  ArrowForm form{object.string("format"), object.optional_string("extension").value_or(""), "",
                 object.flag("required"), object.flag("sorted_keys")};
  for (const Json byte : object.items("metadata"))
    form.extension_metadata += static_cast<char>(read_stored_integer<uint8_t>(byte));
  object.finish();
  return form;
}

LogicalType read_nested_type(TypeId id, StoredObjectReader& object) {
  std::vector<Field> children;
  for (const Json item : object.items("children")) {
    StoredObjectReader child(item);
    children.push_back({child.string("name"), read_type(child.get("type"))});
    child.finish();
  }
  if (id == TypeId::Union) return LogicalType::union_of(std::move(children));
  if (id != TypeId::Struct && children.size() != 1) fail_stored_definition("a list or a map has one child");
  if (id == TypeId::Map &&
      (children[0].type.id() != TypeId::Struct || children[0].type.children().size() != 2))
    fail_stored_definition("the child of a map is a struct of two fields");
  return LogicalType(id).with_children(std::move(children));
}

Refinement read_refinement(TypeId id, StoredObjectReader& object) {
  const auto number = [&](std::string_view name) {
    const std::optional<Json> found = object.find(name);
    return found ? read_stored_integer<uint32_t>(*found) : 0;
  };
  if (id == TypeId::List) return {.array_size = number("size")};
  if (id == TypeId::Varchar)
    return {0, 0, object.flag("nocase"), object.flag("noaccent"), object.flag("nfc")};
  const uint32_t unit = id == TypeId::Timestamp ? number("unit") : 0;
  if (unit != 0 && unit != 1000 && unit != 1'000'000) fail_stored_definition("a timestamp's unit is unknown");
  return {.timestamp_unit = unit};
}

LogicalType read_type_without_form(TypeId id, StoredObjectReader& object) {
  if (id == TypeId::Decimal || id == TypeId::WideDecimal) {
    const int precision = object.integer<uint8_t>("precision");
    const int scale = object.integer<uint8_t>("scale");
    if (id == TypeId::Decimal) return LogicalType::decimal(precision, scale);
    if (precision <= LogicalType::kMaxPrecision || precision > LogicalType::kMaxWidePrecision ||
        scale > precision)
      fail_stored_definition("a decimal's precision or scale is out of range");
    return LogicalType::wide_decimal(precision, scale);
  }
  if (id == TypeId::Duration) {
    const int scale = object.integer<uint8_t>("scale");
    if (scale > 9 || scale % 3 != 0) fail_stored_definition("a duration's scale is not 0, 3, 6 or 9");
    return LogicalType::duration(scale);
  }
  if (id == TypeId::Enum) {
    std::vector<std::string> labels;
    for (const Json label : object.items("labels")) labels.emplace_back(read_stored_string(label));
    return LogicalType::enumeration(std::move(labels));
  }
  return LogicalType(id).is_nested() ? read_nested_type(id, object) : id;
}

}  // namespace

std::string write_type(const LogicalType& type) {
  const TypeId id = type.id();
  StoredObjectWriter object;
  object.string("kind", std::ranges::find(kStoredTypeNames, id, &StoredTypeName::id)->name);
  if (type.precision() > 0) object.integer("precision", type.precision());
  if (type.precision() > 0 || id == TypeId::Duration) object.integer("scale", type.scale());
  if (id == TypeId::Enum) object.json("labels", stored_array(type.labels(), stored_string));
  if (type.is_nested()) {
    const auto write_child = [](const Field& child) {
      return StoredObjectWriter().string("name", child.name).json("type", write_type(child.type)).finish();
    };
    object.json("children", stored_array(type.children(), write_child));
  }
  const Refinement refinement = type.refinement();
  if (refinement.array_size > 0) object.integer("size", refinement.array_size);
  if (refinement.timestamp_unit > 0) object.integer("unit", refinement.timestamp_unit);
  object.flag("nocase", refinement.ignores_case)
      .flag("noaccent", refinement.ignores_accents)
      .flag("nfc", refinement.composes);
  if (type.arrow_form() != ArrowForm()) object.json("arrow", write_arrow_form(type.arrow_form()));
  return object.finish();
}

LogicalType read_type(Json value) {
  StoredObjectReader object(value);
  const std::string kind = object.string("kind");
  const auto* known = std::ranges::find(kStoredTypeNames, kind, &StoredTypeName::name);
  if (known == std::end(kStoredTypeNames))
    fail_stored_definition(fmt::format("the type \"{}\" is unknown", kind));
  LogicalType type =
      read_type_without_form(known->id, object).with_refinement(read_refinement(known->id, object));
  if (const std::optional<Json> form = object.find("arrow"))
    type = type.with_arrow_form(read_arrow_form(*form));
  object.finish();
  return type;
}

LogicalType read_type(std::string_view text) {
  LogicalType type;
  read_stored_document(text, [&](Json value) { type = read_type(value); });
  return type;
}

}  // namespace thresher
