#pragma once

#include <optional>
#include <string_view>

#include "types/value.h"

namespace thresher {

/// A function from a column's values to their partitions, as Iceberg's specification defines it.
struct IcebergTransform {
  enum class Kind : uint8_t { Unknown, Void, Identity, Bucket, Truncate, Year, Month, Day, Hour };

  /// `name` is such as `day` or `bucket[16]`.
  static IcebergTransform parse(std::string_view name);
  /// Whether the specification defines it for the type.
  bool takes(const LogicalType& type) const;
  /// The type that `kPartitionKey` gives, whose texts convert back to the same values. Nothing if it does not
  /// take the type. An instant's identity is its ticks, since its text depends on the time zone.
  std::optional<LogicalType> key_type(const LogicalType& type) const;
  /// For a bucket that takes the value's type.
  int32_t bucket_of(const Value& value) const;

  Kind kind = Kind::Unknown;
  /// The number of buckets, or the width.
  int32_t parameter = 0;
};

/// The scalar function of a transform's name and a value.
inline constexpr std::string_view kPartitionKey = "partition key";

/// The digits of a decimal in as few big-endian bytes as keep their sign.
std::string shortest_big_endian(Int128 digits);

}  // namespace thresher
