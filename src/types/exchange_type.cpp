#include "types/exchange_type.h"

#include <algorithm>

#include "base/error.h"
#include "types/tuple_type.h"

namespace thresher {

namespace {

LogicalType with_each_child(const LogicalType& type, LogicalType (*replace)(const LogicalType&)) {
  std::vector<Field> children;
  for (const auto& [name, child] : type.children()) children.push_back({name, replace(child)});
  if (std::ranges::equal(children, type.children())) return type;
  return type.with_children(std::move(children)).with_arrow_form(type.arrow_form());
}

LogicalType required(const LogicalType& type) { return type.with_arrow_form({.is_required = true}); }

LogicalType typed_value_for(const LogicalType& type) {
  using enum TypeId;
  const auto group = [](const LogicalType& part) {
    return required(LogicalType::structure({{"value", Blob}, {"typed_value", typed_value_for(part)}}));
  };
  if (type.id() == List) return LogicalType::list(group(type.children()[0].type));
  if (type.id() == Struct && !is_tuple_type(type) && !type.children().empty()) {
    std::vector<Field> fields;
    for (const auto& [name, child] : type.children()) fields.push_back({name, group(child)});
    return LogicalType::structure(std::move(fields));
  }
  constexpr TypeId kShreddable[] = {Boolean, TinyInt, SmallInt, Integer,     BigInt,       Float,
                                    Double,  Decimal, Date,     Time,        Timestamp,    TimestampNs,
                                    Uuid,    Varchar, Blob,     TimestampTz, TimestampTzNs};
  if (std::ranges::count(kShreddable, type.id()) == 0)
    fail(ErrorKind::Binder, "Parquet cannot shred a VARIANT as {}", type.to_string());
  return type.plain();
}

}  // namespace

LogicalType as_parquet_variant(const LogicalType& fields) {
  return fields.with_arrow_form({.extension_name = std::string(kParquetVariantExtension)});
}

LogicalType parquet_variant_type(const std::optional<LogicalType>& shredded) {
  std::vector<Field> fields{{"metadata", required(TypeId::Blob)},
                            {"value", shredded ? TypeId::Blob : required(TypeId::Blob)}};
  if (shredded) fields.push_back({"typed_value", typed_value_for(*shredded)});
  return as_parquet_variant(LogicalType::structure(std::move(fields)));
}

LogicalType exchange_type(const LogicalType& type) {
  switch (type.id()) {
    case TypeId::TimeTz:
    case TypeId::Bit: return TypeId::Varchar;
    case TypeId::UHugeInt: return LogicalType::wide_decimal(LogicalType::kMaxPrecision + 1, 0);
    case TypeId::Variant: return parquet_variant_type();
    default: return with_each_child(type, exchange_type);
  }
}

LogicalType with_variants(const LogicalType& type) {
  return is_parquet_variant(type) ? TypeId::Variant : with_each_child(type, with_variants);
}

}  // namespace thresher
