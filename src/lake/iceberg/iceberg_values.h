#pragma once

#include "lake/record.h"
#include "lake/snapshot.h"

// Iceberg's types, and its three ways to spell a value. All raise `Corruption`.
namespace thresher::lake {

/// The columns of a schema. `names` is the table's mapping of names, or null.
std::vector<LakeField> parse_iceberg_schema(Record schema, Record names);

/// Decodes a bound, which may have been written before its column was widened. NULL if it is of no use.
Value value_of_bytes(std::string_view bytes, const LogicalType& type);
/// Converts a value of a manifest's partition.
Value value_of_avro(const Value& stored, const LogicalType& type);

}  // namespace thresher::lake
