#pragma once

#include "types/logical_type.h"

namespace thresher::parquet_variant {

/// The low two bits of a value's first byte.
enum class BasicType : uint8_t { Primitive, ShortString, Object, Array };

inline constexpr uint8_t kNull = 0;
inline constexpr uint8_t kTrue = 1;
inline constexpr uint8_t kFalse = 2;

struct Primitive {
  TypeId type;
  /// The bytes of a value, or 0 if their number comes first. A decimal has its scale before those.
  uint8_t width;
};

/// By the other six bits.
inline constexpr Primitive kPrimitives[] = {
    {TypeId::Null, 0},        {TypeId::Boolean, 0},   {TypeId::Boolean, 0},       {TypeId::TinyInt, 1},
    {TypeId::SmallInt, 2},    {TypeId::Integer, 4},   {TypeId::BigInt, 8},        {TypeId::Double, 8},
    {TypeId::Decimal, 4},     {TypeId::Decimal, 8},   {TypeId::Decimal, 16},      {TypeId::Date, 4},
    {TypeId::TimestampTz, 8}, {TypeId::Timestamp, 8}, {TypeId::Float, 4},         {TypeId::Blob, 0},
    {TypeId::Varchar, 0},     {TypeId::Time, 8},      {TypeId::TimestampTzNs, 8}, {TypeId::TimestampNs, 8},
    {TypeId::Uuid, 16},
};

/// The most digits of a decimal of so many bytes.
constexpr int precision_of_width(size_t width) { return width == 4 ? 9 : width == 8 ? 18 : 38; }

}  // namespace thresher::parquet_variant
