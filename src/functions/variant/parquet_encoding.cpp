#include <bit>

#include "functions/coercion.h"
#include "functions/nested_vectors.h"
#include "functions/row_kernel.h"
#include "functions/variant/conversion.h"
#include "functions/variant/parquet_primitives.h"
#include "functions/variant/parquet_variant.h"
#include "types/unsigned_huge.h"
#include "types/uuid.h"
#include "types/value_text.h"

namespace thresher {

namespace parquet_variant {
namespace {

/// The distinct keys of one row, in order.
using Keys = std::vector<std::string_view>;

size_t width_for(size_t number) { return std::max<size_t>((std::bit_width(number) + 7) / 8, 1); }

void put_number(uint64_t number, size_t width, std::string& out) {
  out.append(reinterpret_cast<const char*>(&number), width);
}

void put_header(BasicType basic, size_t details, std::string& out) {
  out += static_cast<char>(details << 2 | static_cast<size_t>(basic));
}

void collect_keys(Variant value, Keys& keys) {
  for (const auto [key, part] : value.entries()) {
    if (value.kind() == Variant::Kind::Object) keys.push_back(key);
    collect_keys(part, keys);
  }
}

std::string metadata_for(const Keys& keys) {
  constexpr size_t kSortedVersion1 = 0x11;
  size_t total = 0;
  for (const std::string_view key : keys) total += key.size();
  const size_t width = width_for(std::max(total, keys.size()));
  std::string out(1, static_cast<char>(kSortedVersion1 | (width - 1) << 6));
  put_number(keys.size(), width, out);
  put_number(0, width, out);
  for (size_t end = 0; const std::string_view key : keys) put_number(end += key.size(), width, out);
  for (const std::string_view key : keys) out += key;
  return out;
}

/// The same value in a type that Parquet has.
Value in_parquet_type(Value value) {
  const LogicalType& type = value.type();
  const bool is_huge = type.id() == TypeId::UHugeInt && value.as_integer() < 0;
  if (type.is_unsigned() || type.id() == TypeId::HugeInt || is_huge) {
    const Int128 number =
        is_huge ? static_cast<Int128>(unsigned_of_stored(value.as_integer())) : value.as_integer();
    for (const LogicalType& wider : {LogicalType(TypeId::BigInt), LogicalType::decimal(38, 0)}) {
      if (exact_range(wider).contains(number)) return Value::integer(wider, number);
    }
  }
  return std::ranges::count(kPrimitives, type.id(), &Primitive::type) > 0 ? value
                                                                          : Value::string(value_text(value));
}

void put_scalar(Variant scalar, std::string& out) {
  constexpr size_t kLongestShortString = 63;
  const LogicalType type = scalar.type();
  const std::string_view payload = scalar.payload();
  const auto* primitive = std::ranges::find_if(kPrimitives, [&](const Primitive& each) {
    return each.type == type.id() &&
           (!type.is_decimal() || precision_of_width(each.width) >= type.precision());
  });
  if (primitive == std::end(kPrimitives)) {
    std::string converted;
    append_variant_scalar(in_parquet_type(scalar.value()), converted);
    return put_scalar(Variant(converted.data()), out);
  }
  if (type.id() == TypeId::Boolean)
    return put_header(BasicType::Primitive, payload[0] != 0 ? kTrue : kFalse, out);
  if (type.id() == TypeId::Varchar && payload.size() <= kLongestShortString) {
    put_header(BasicType::ShortString, payload.size(), out);
    return void(out += payload);
  }
  put_header(BasicType::Primitive, primitive - kPrimitives, out);
  if (type.is_decimal()) put_number(type.scale(), 1, out);
  if (type.is_string()) put_number(payload.size(), 4, out);
  if (type.id() == TypeId::Uuid)
    return void(out.append(bytes_of_uuid(scalar.value().as_integer()).data(), 16));
  out += type.is_string() ? payload : payload.substr(0, primitive->width);
}

/// An object leaves out the members that are named like the `omitted` fields.
void put_value(Variant value, const Keys& keys, std::string& out, std::span<const Field> omitted = {}) {
  if (value.kind() == Variant::Kind::Null) return put_header(BasicType::Primitive, kNull, out);
  if (value.kind() == Variant::Kind::Scalar) return put_scalar(value, out);
  const bool is_object = value.kind() == Variant::Kind::Object;
  const size_t id_width = is_object ? width_for(keys.size()) : 0;
  std::string ids;
  std::string values;
  std::vector<size_t> offsets{0};
  for (const auto [key, part] : value.entries()) {
    if (std::ranges::count(omitted, key, &Field::name) > 0) continue;
    put_number(std::ranges::lower_bound(keys, key) - keys.begin(), id_width, ids);
    put_value(part, keys, values);
    offsets.push_back(values.size());
  }
  const size_t count = offsets.size() - 1;
  const size_t is_large = count > UINT8_MAX ? 1 : 0;
  const size_t offset_width = width_for(values.size());
  put_header(is_object ? BasicType::Object : BasicType::Array,
             (is_object ? is_large << 4 | (id_width - 1) << 2 : is_large << 2) | (offset_width - 1), out);
  put_number(count, is_large != 0 ? 4 : 1, out);
  out += ids;
  for (const size_t offset : offsets) put_number(offset, offset_width, out);
  out += values;
}

/// A value at one place of a row, or its absence.
struct Cell {
  std::optional<Variant> value;
  const Keys* keys;
};

Vector shred(std::span<const Cell> cells, const LogicalType& group);

/// The scalar as the type, if that loses nothing.
std::optional<Value> as_shredded(Variant scalar, const LogicalType& type) {
  const LogicalType own = scalar.type();
  if (own == type) return scalar.value();
  const bool are_alike = (own.is_integer() && type.is_integer()) ||
                         (own.is_decimal() && type.is_decimal() && own.scale() == type.scale());
  if (!are_alike || !exact_range(type).contains(scalar.value().as_integer())) return std::nullopt;
  return scalar.value().with_type(type);
}

/// The `typed_value` of each cell, which is NULL where the value is of another kind.
Vector typed_values(std::span<const Cell> cells, const LogicalType& type) {
  const Variant::Kind kind = type.id() == TypeId::Struct ? Variant::Kind::Object
                             : type.id() == TypeId::List ? Variant::Kind::Array
                                                         : Variant::Kind::Scalar;
  const auto fits = [&](const Cell& cell) { return cell.value && cell.value->kind() == kind; };
  if (kind == Variant::Kind::Scalar) {
    std::vector<Value> values;
    for (const Cell& cell : cells)
      values.push_back(
          (fits(cell) ? as_shredded(cell.value.value(), type) : std::nullopt).value_or(Value(type)));
    return Vector::of_values(type, values);
  }
  Vector typed;
  auto* entries = typed.reset<NestedEntry>(type, cells.size());
  std::vector<std::vector<Cell>> parts(type.children().size());
  for (size_t row = 0; row < cells.size(); ++row) {
    const auto& [value, keys] = cells[row];
    entries[row] = {static_cast<uint32_t>(parts[0].size()), {0}};
    if (!value || value->kind() != kind) {
      typed.set_null(row);
    } else if (kind == Variant::Kind::Array) {
      entries[row].length = value->size();
      for (const Variant::Entry item : value->entries()) parts[0].push_back({item.value, keys});
    } else {
      for (size_t field = 0; field < parts.size(); ++field)
        parts[field].push_back({value->member(type.children()[field].name), keys});
    }
  }
  std::vector<Vector> children;
  for (size_t i = 0; i < parts.size(); ++i) children.push_back(shred(parts[i], type.children()[i].type));
  typed.set_children(std::move(children));
  return typed;
}

/// The `value` of each cell: what `typed`, if there is one, does not have.
Vector untyped_values(std::span<const Cell> cells, const LogicalType& type, const Vector* typed) {
  Vector untyped(type);
  ResultRows<std::string> out(untyped, cells.size());
  std::string bytes;
  for (size_t row = 0; row < cells.size(); ++row) {
    const auto& [value, keys] = cells[row];
    const bool is_typed = typed != nullptr && !typed->is_null(row);
    const std::span<const Field> omitted = is_typed ? typed->type().children() : std::span<const Field>();
    const auto is_present = [&](const Field& field) { return value && value->member(field.name); };
    if (!value || (is_typed && (value->kind() != Variant::Kind::Object ||
                                std::cmp_equal(std::ranges::count_if(omitted, is_present), value->size())))) {
      out.set_null(row);
      continue;
    }
    bytes.clear();
    put_value(*value, *keys, bytes, omitted);
    out.set(row, bytes);
  }
  return untyped;
}

Vector shred(std::span<const Cell> cells, const LogicalType& group) {
  std::vector<Vector> fields;
  const Field& last = group.children().back();
  const std::optional<Vector> typed =
      last.name == "typed_value" ? std::optional(typed_values(cells, last.type)) : std::nullopt;
  for (const auto& [name, type] : group.children()) {
    if (name == "metadata") {
      ResultRows<std::string> out(fields.emplace_back(type), cells.size());
      for (size_t row = 0; row < cells.size(); ++row) out.set(row, metadata_for(*cells[row].keys));
    } else {
      fields.push_back(
          typed && name == "typed_value" ? *typed : untyped_values(cells, type, typed ? &*typed : nullptr));
    }
  }
  Vector groups;
  auto* entries = groups.reset<NestedEntry>(group, cells.size());
  for (uint32_t row = 0; row < cells.size(); ++row) entries[row] = {row, {0}};
  groups.set_children(std::move(fields));
  return groups;
}

}  // namespace
}  // namespace parquet_variant

Cast bind_cast_to_parquet_variant(const LogicalType& to) {
  using namespace parquet_variant;
  return {[to](std::span<const Vector> arguments, size_t count, Vector& result) {
    std::vector<Keys> keys(count);
    std::vector<Cell> cells;
    for (size_t row = 0; row < count; ++row) {
      const Variant value(arguments[0].at<StringView>(row).data());
      collect_keys(value, keys[row]);
      std::ranges::sort(keys[row]);
      keys[row].erase(std::ranges::unique(keys[row]).begin(), keys[row].end());
      cells.push_back({value, &keys[row]});
    }
    result = shred(cells, to);
  }};
}

}  // namespace thresher
