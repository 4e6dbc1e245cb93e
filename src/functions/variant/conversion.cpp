#include "functions/variant/conversion.h"

#include <charconv>

#include "functions/cast.h"
#include "functions/json/writing.h"
#include "types/text_parse.h"
#include "types/tuple_type.h"
#include "types/value_text.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

template <typename T>
bool append_if_whole(Text text, TypeId type, std::string& out) {
  T number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) return false;
  append_variant_scalar(Value::integer(type, number), out);
  return true;
}

void append_document(Json value, std::string& out) {
  if (value.is_null()) return append_variant_null(out);
  if (value.is_array() || value.is_object()) {
    VariantCollection entries(value.is_array() ? Variant::Kind::Array : Variant::Kind::Object, out);
    for (const auto [key, part] : JsonEntries(value)) {
      entries.add(key);
      append_document(part, out);
    }
    return entries.finish();
  }
  const Text text = value.text();
  if (value.kind() == JsonKind::String)
    return append_variant_scalar(variant_header(TypeId::Varchar), text, out);
  if (value.kind() == JsonKind::Boolean) return append_variant_scalar(Value::boolean(text == "true"), out);
  if (append_if_whole<uint64_t>(text, TypeId::UBigInt, out) ||
      append_if_whole<int64_t>(text, TypeId::BigInt, out))
    return;
  append_variant_scalar(cast_value(Value::string(std::string(text)), TypeId::Double), out);
}

void append_nested_variant(const Vector& values, NestedEntry entry, std::string& out) {
  const LogicalType& type = values.type();
  if (type.id() == TypeId::Union) return append_variant(values.children()[entry.member], entry.row, out);
  const bool is_struct = type.id() == TypeId::Struct;
  VariantCollection entries(is_struct && !is_tuple_type(type) ? Variant::Kind::Object : Variant::Kind::Array,
                            out);
  for (size_t i = 0; i < (is_struct ? type.children().size() : entry.length); ++i) {
    entries.add(is_struct ? type.children()[i].name : std::string_view());
    append_variant(values.children()[is_struct ? i : 0], is_struct ? entry.row : entry.row + i, out);
  }
  entries.finish();
}

}  // namespace

void append_variant(const Vector& values, size_t row, std::string& out) {
  const LogicalType& type = values.type();
  if (values.is_null(row)) return append_variant_null(out);
  if (type.is_nested()) return append_nested_variant(values, values.at<NestedEntry>(row), out);
  switch (type.id()) {
    case TypeId::Variant: return void(out += values.at<StringView>(row).text());
    case TypeId::Json: return append_document(JsonReader().read(values.at<StringView>(row).text()), out);
    case TypeId::Enum: return append_variant_scalar(cast_value(values.value_at(row), TypeId::Varchar), out);
    case TypeId::Duration:
    case TypeId::IntervalNs:
      return append_variant_scalar(cast_value(values.value_at(row), TypeId::Interval), out);
    default:
      append_variant_scalar(
          variant_header(type),
          type.is_string() ? values.at<StringView>(row).text()
                           : Text(values.values<char>() + values.entry_of(row) * type.width(), type.width()),
          out);
  }
}

void append_variant_json(Variant value, TextBuffer& out) {
  if (value.kind() == Variant::Kind::Null) return void(out += "null");
  if (value.kind() == Variant::Kind::Scalar) {
    if (value.type().id() == TypeId::Varchar) return append_json_string(value.payload(), out);
    return append_json(vector_of_scalars(value.type(), {&value, 1}), 0, {}, out);
  }
  const bool is_object = value.kind() == Variant::Kind::Object;
  out += is_object ? '{' : '[';
  for (Text separator; const auto [key, part] : value.entries()) {
    out += std::exchange(separator, ",");
    if (is_object) append_json_string(key, out);
    append_variant_json(part, is_object ? out += ':' : out);
  }
  out += is_object ? '}' : ']';
}

Vector vector_of_scalars(const LogicalType& type, std::span<const Variant> scalars) {
  Vector values;
  std::byte* out = values.reset(type, scalars.size());
  for (size_t row = 0; row < scalars.size(); ++row) {
    if (type.is_string()) {
      reinterpret_cast<StringView*>(out)[row] = values.heap().add(scalars[row].payload());
    } else {
      std::memcpy(out + row * type.width(), scalars[row].payload().data(), type.width());
    }
  }
  return values;
}

void VariantColumn::add(std::optional<Variant> value) {
  values_.push_back(value && value->kind() != Variant::Kind::Null ? value->bytes() : std::string_view());
}

Vector VariantColumn::finish() const {
  Vector column;
  auto* out = column.reset<StringView>(TypeId::Variant, values_.size());
  for (size_t row = 0; row < values_.size(); ++row) {
    out[row] = values_[row].empty() ? StringView() : column.heap().add(values_[row]);
    if (values_[row].empty()) column.set_null(row);
  }
  return column;
}

}  // namespace thresher
