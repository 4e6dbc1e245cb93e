#pragma once

#include "lake/snapshot.h"
#include "lake/tree.h"

// Iceberg's types, and its three ways to spell a value. All raise `Corruption`.
namespace thresher::lake {

/// The columns of a schema. `names` is the table's mapping of names, or null.
std::vector<LakeField> parse_iceberg_schema(Record schema, Record names);

/// The reverse, for new fields in the types of `column_type_for`. They take the ids after `last_id`, the
/// outer ones first.
Tree iceberg_fields(std::span<const Field> fields, const std::vector<bool>& is_required, int64_t version,
                    int64_t& last_id);

/// Encodes a bound.
std::string bytes_of_value(const Value& value);
/// Decodes a bound, which may have been written before its column was widened. NULL if it is of no use.
Value value_of_bytes(std::string_view bytes, const LogicalType& type);
/// Converts a value of a manifest's partition.
Value value_of_avro(const Value& stored, const LogicalType& type);

}  // namespace thresher::lake
