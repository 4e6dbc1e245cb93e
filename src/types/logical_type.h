#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace thresher {

enum class TypeId : uint8_t {
  Null,  ///< The type of a bare NULL; every value is NULL.
  Boolean,
  TinyInt,
  SmallInt,
  Integer,
  BigInt,
  HugeInt,
  UTinyInt,
  USmallInt,
  UInteger,
  UBigInt,
  Float,
  Double,
  Decimal,
  Date,         ///< Days since 1970-01-01.
  Time,         ///< Microseconds since midnight.
  Timestamp,    ///< Microseconds since 1970-01-01 00:00:00.
  TimestampNs,  ///< Nanoseconds since then.
  TimestampTz,  ///< Microseconds since that instant in UTC.
  Interval,
  Varchar,  ///< Valid UTF-8.
  Blob,
};

/// How one value lies in memory. Booleans are UInt8 holding 0 or 1; a decimal is its unscaled Int64 up
/// to 18 digits, and Int128 above.
enum class PhysicalType : uint8_t {
  Int8,
  Int16,
  Int32,
  Int64,
  Int128,
  UInt8,
  UInt16,
  UInt32,
  UInt64,
  Float,
  Double,
  Interval,
  String,
};

class LogicalType {
 public:
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxInt64Precision = 18;

  /// Implicit, so that `TypeId::Integer` reads as a type. A bare decimal is DECIMAL(18, 3).
  LogicalType(TypeId id = TypeId::Null);
  /// Raises a Binder error unless 1 <= precision <= 38 and 0 <= scale <= precision.
  static LogicalType decimal(int precision, int scale);

  TypeId id() const { return id_; }
  PhysicalType physical() const { return physical_; }
  /// Bytes per value.
  size_t width() const { return width_; }
  /// Of a decimal; 0 otherwise.
  int precision() const { return precision_; }
  int scale() const { return scale_; }

  bool is_integer() const { return id_ >= TypeId::TinyInt && id_ <= TypeId::UBigInt; }
  bool is_unsigned() const { return id_ >= TypeId::UTinyInt && id_ <= TypeId::UBigInt; }
  bool is_floating() const { return id_ == TypeId::Float || id_ == TypeId::Double; }
  bool is_decimal() const { return id_ == TypeId::Decimal; }
  bool is_numeric() const { return id_ >= TypeId::TinyInt && id_ <= TypeId::Decimal; }
  bool is_string() const { return physical_ == PhysicalType::String; }
  /// Whether values are held as integers, as dates and decimals are too.
  bool is_stored_as_integer() const { return physical_ <= PhysicalType::UInt64; }
  /// Whether values are held as integers that an int64_t can represent.
  bool fits_int64() const {
    return is_stored_as_integer() && physical_ != PhysicalType::Int128 && physical_ != PhysicalType::UInt64;
  }

  /// As SQL spells it: "DECIMAL(15,2)".
  std::string to_string() const;

  bool operator==(const LogicalType&) const = default;

 private:
  TypeId id_;
  PhysicalType physical_;
  uint8_t width_;
  uint8_t precision_ = 0;
  uint8_t scale_ = 0;
};

/// A named column of a table or a result.
struct Field {
  std::string name;
  LogicalType type;
};

}  // namespace thresher
