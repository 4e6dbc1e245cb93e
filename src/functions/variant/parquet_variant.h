#pragma once

#include "functions/cast.h"

// Casts between VARIANT and the structs of types/exchange_type.h, as Parquet's VariantEncoding.md and
// VariantShredding.md specify them.

namespace thresher {

/// Raises if the struct's fields are not those of a variant. The cast raises for malformed bytes.
Cast bind_cast_from_parquet_variant(const LogicalType& from);
/// `to` comes from `parquet_variant_type`. A value that Parquet has no type for becomes a string.
Cast bind_cast_to_parquet_variant(const LogicalType& to);

}  // namespace thresher
