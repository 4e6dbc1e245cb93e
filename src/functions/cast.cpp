#include "functions/cast.h"

#include <cstring>

#include <algorithm>
#include "base/error.h"
#include "functions/cast/child_cast.h"
#include "functions/cast/kernel.h"
#include "functions/nested_vectors.h"
#include "types/uuid.h"
#include "types/value_text.h"

namespace thresher {
namespace {

void all_null(std::span<const Vector> /*arguments*/, size_t /*count*/, Vector& result) {
  result = Vector::null_constant(result.type());
}

void same_values(std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
  result = with_type(arguments[0], result.type());
}

Cast uuid_to_blob() {
  return {row_kernel([](Int128 uuid) { return std::string(bytes_of_uuid(uuid).data(), sizeof(UuidBytes)); })};
}

Cast blob_to_uuid(CastFailure failure) {
  return fallible_cast<std::string_view>(failure, [](std::string_view blob) -> std::optional<Int128> {
    UuidBytes bytes;
    if (blob.size() != bytes.size()) return std::nullopt;
    std::ranges::copy(blob, bytes.begin());
    return uuid_of_bytes(bytes);
  });
}

std::string_view expected_format(TypeId type) {
  switch (type) {
    case TypeId::Date: return ": expected a date as YYYY-MM-DD";
    case TypeId::Time:
    case TypeId::TimeNs: return ": expected a time as HH:MM[:SS[.fraction]]";
    case TypeId::Timestamp:
    case TypeId::TimestampNs:
    case TypeId::TimestampTzNs:
    case TypeId::TimestampTz: return ": expected a timestamp as YYYY-MM-DD [HH:MM[:SS[.fraction]]]";
    case TypeId::TimeTz: return ": expected a time as HH:MM[:SS[.fraction]][+HH[:MM]]";
    case TypeId::Bit: return ": expected the digits 0 and 1";
    case TypeId::Json: return ": it is malformed";
    case TypeId::Blob: return ": write a backslash or a byte outside ASCII as \\xHH";
    default: return "";
  }
}

bool limits_values(const LogicalType& type) {
  return type.refinement().limits_values() ||
         std::ranges::any_of(type.children(), limits_values, &Field::type);
}

Cast bind_conversion(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  const auto is_number = [](const LogicalType& type) {
    return type.is_numeric() || type.id() == TypeId::Boolean || type.id() == TypeId::WideDecimal;
  };
  if (from.id() == TypeId::Null) return {all_null};
  if (from.plain() == to.plain() &&
      (!limits_values(to) || from.without_arrow_forms() == to.without_arrow_forms()))
    return {same_values};
  if (to.refinement().limits_values()) {
    const LogicalType wider = to.with_refinement({});
    return chain_casts(bind_conversion(from, wider, failure), wider, {bind_refining_cast(to, failure), to});
  }
  if (to.id() == TypeId::Variant) return bind_cast_to_variant(from);
  if (from.id() == TypeId::Variant && to.id() != TypeId::Varchar && to.id() != TypeId::Json)
    return bind_cast_from_variant(to, failure);
  for (const auto bind : {bind_zoned_time_cast, bind_unsigned_huge_cast, bind_bit_cast}) {
    if (auto cast = bind(from, to, failure)) return *std::move(cast);
  }
  if (is_number(from) && is_number(to)) {
    const bool is_wide = from.id() == TypeId::WideDecimal || to.id() == TypeId::WideDecimal;
    return is_wide ? bind_wide_decimal_cast(from, to, failure) : bind_numeric_cast(from, to, failure);
  }
  if (from.id() == TypeId::Json && to.id() == TypeId::Varchar) return {same_values};
  if (to.id() == TypeId::Json) return bind_cast_to_json(from, failure);
  if (auto cast = bind_nested_cast(from, to, failure)) return *std::move(cast);
  if (from.id() == TypeId::Json && to.id() != TypeId::Null) return bind_cast_from_json(to, failure);
  if (from.id() == TypeId::Enum || (from.id() == TypeId::Varchar && to.id() == TypeId::Enum))
    return bind_enum_cast(from, to, failure);
  if (to.id() == TypeId::Varchar) return bind_cast_to_text(from, failure.zone);
  if (from.id() == TypeId::Varchar && to.id() != TypeId::Null) return bind_cast_from_text(to, failure);
  if (auto cast = bind_temporal_cast(from, to, failure)) return *std::move(cast);
  if (from.id() == TypeId::Uuid && to.id() == TypeId::Blob) return uuid_to_blob();
  if (from.id() == TypeId::Blob && to.id() == TypeId::Uuid) return blob_to_uuid(failure);
  if (failure.gives_null) return {all_null};
  fail(ErrorKind::Conversion, "There is no cast from {} to {}", from.to_string(), to.to_string());
}

}  // namespace

void CastFailure::operator()(const Vector& source, size_t row, Vector& result) const {
  const LogicalType& to = result.type();
  if (gives_null) {
    std::memset(result.mutable_values() + row * to.width(), 0, to.width());
    result.set_null(row);
    return;
  }
  const std::string text = value_text(source.value_at(row), zone);
  if (source.type().id() == TypeId::Varchar) {
    fail(ErrorKind::Conversion, "Could not convert string '{}' to {}{}", text, to.to_string(),
         expected_format(to.id()));
  }
  fail(ErrorKind::Conversion, "Could not convert {} {} to {}: it is out of range", source.type().to_string(),
       text, to.to_string());
}

Cast bind_cast(const LogicalType& from, const LogicalType& to, bool null_on_failure, TimeZone zone) {
  Cast cast = bind_conversion(from, to, CastFailure{null_on_failure, zone});
  cast.can_fail = cast.can_fail && !null_on_failure;
  return cast;
}

Value cast_value(const Value& value, const LogicalType& to) {
  if (value.type() == to) return value;
  if (value.is_null()) return Value(to);
  const Vector source = Vector::constant(value);
  Vector result(to);
  bind_cast(value.type(), to).kernel({&source, 1}, 1, result);
  return result.value_at(0);
}

}  // namespace thresher
