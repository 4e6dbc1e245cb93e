#pragma once

#include "lake/snapshot.h"
#include "lake/tree.h"

// Delta's types, and its spellings of values.
namespace thresher::lake {

/// `mapping` is the table's mode of column mapping. Raises `Corruption`.
std::vector<LakeField> parse_delta_schema(std::string_view schema, std::string_view mapping);

/// The entry of a schema for a new field, whose type is one of `column_type_for`. If the table maps its
/// columns, the field and its parts take the ids after `last_id`.
Tree delta_field(const Field& field, bool is_required, std::optional<int64_t>& last_id);
/// The features of the protocol that a table needs for a column of the type.
std::vector<std::string> delta_features_for(const LogicalType& type);

/// A bound that holds although writers cut strings and timestamps short, and print decimals as doubles.
Value parse_delta_bound(Record stated, const LogicalType& type, bool is_upper);
/// Null if the value cannot be a bound.
Tree delta_bound(const Value& value, bool is_upper);
Tree delta_partition_text(const Value& value);

std::string from_base85(std::string_view text);
/// The size must be a multiple of 4.
std::string to_base85(std::string_view bytes);

}  // namespace thresher::lake
