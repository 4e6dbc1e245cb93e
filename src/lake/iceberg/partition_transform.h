#pragma once

#include "functions/iceberg_transform.h"
#include "lake/snapshot.h"

namespace thresher::lake {

/// One field of a partition spec: a function of a column, from whose values we learn about the column's.
class PartitionTransform {
 public:
  /// `name` is such as `day` or `bucket[16]`. Nothing is learned from one that is unknown.
  PartitionTransform(std::string_view name, size_t field, LogicalType type);

  /// The index of the column in the table.
  size_t field() const { return field_; }
  bool is_identity() const { return transform_.kind == Kind::Identity; }
  /// That of the transform's values.
  LogicalType result_type() const;

  /// Whether the filter may pass a row whose transformed value is within these bounds, or NULL. Bounds that
  /// are NULL are unknown.
  bool may_match(const FileFilter& filter, const Value& lower, const Value& upper, bool may_be_null) const;

 private:
  using Kind = IcebergTransform::Kind;

  /// The first value of the column in a period, or the last before it.
  Value edge_of_period(Int128 period, bool is_before) const;

  IcebergTransform transform_;
  size_t field_;
  LogicalType type_;
};

}  // namespace thresher::lake
