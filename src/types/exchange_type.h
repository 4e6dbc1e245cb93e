#pragma once

#include <optional>

#include "types/logical_type.h"

namespace thresher {

/// The name of the Arrow extension that marks a struct as a variant in Parquet's encoding.
inline constexpr std::string_view kParquetVariantExtension = "arrow.parquet.variant";

inline bool is_parquet_variant(const LogicalType& type) {
  return type.id() == TypeId::Struct && type.arrow_form().extension_name == kParquetVariantExtension;
}

/// Marks a struct of the fields `metadata`, `value` and perhaps `typed_value`.
LogicalType as_parquet_variant(const LogicalType& fields);
/// The struct that holds a VARIANT in Parquet and in Arrow. The values that have the type `shredded`, or its
/// fields, go to columns of their own.
LogicalType parquet_variant_type(const std::optional<LogicalType>& shredded = std::nullopt);

/// The type in which Arrow and Parquet hold the values of one that they lack, without loss: text for TIMETZ
/// and BIT, a decimal for UHUGEINT, and that struct for VARIANT. Other types stay as they are, at any depth.
LogicalType exchange_type(const LogicalType& type);

/// With VARIANT in place of each such struct, at any depth.
LogicalType with_variants(const LogicalType& type);

}  // namespace thresher
