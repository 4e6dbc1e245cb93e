#include "types/logical_type.h"

#include <array>

#include "base/error.h"

namespace thresher {
namespace {

struct TypeTraits {
  const char* name;
  PhysicalType physical;
  uint8_t width;
};

/// In the order of `TypeId`.
constexpr auto kTraits = std::to_array<TypeTraits>({
    {"NULL", PhysicalType::Int32, 4},
    {"BOOLEAN", PhysicalType::UInt8, 1},
    {"TINYINT", PhysicalType::Int8, 1},
    {"SMALLINT", PhysicalType::Int16, 2},
    {"INTEGER", PhysicalType::Int32, 4},
    {"BIGINT", PhysicalType::Int64, 8},
    {"HUGEINT", PhysicalType::Int128, 16},
    {"UTINYINT", PhysicalType::UInt8, 1},
    {"USMALLINT", PhysicalType::UInt16, 2},
    {"UINTEGER", PhysicalType::UInt32, 4},
    {"UBIGINT", PhysicalType::UInt64, 8},
    {"FLOAT", PhysicalType::Float, 4},
    {"DOUBLE", PhysicalType::Double, 8},
    {"DECIMAL", PhysicalType::Int64, 8},
    {"DATE", PhysicalType::Int32, 4},
    {"TIME", PhysicalType::Int64, 8},
    {"TIMESTAMP", PhysicalType::Int64, 8},
    {"TIMESTAMP_NS", PhysicalType::Int64, 8},
    {"TIMESTAMP WITH TIME ZONE", PhysicalType::Int64, 8},
    {"INTERVAL", PhysicalType::Interval, 16},
    {"VARCHAR", PhysicalType::String, 16},
    {"BLOB", PhysicalType::String, 16},
});
static_assert(kTraits.size() == static_cast<size_t>(TypeId::Blob) + 1);

const TypeTraits& traits(TypeId id) { return kTraits[static_cast<size_t>(id)]; }

}  // namespace

LogicalType::LogicalType(TypeId id) : id_(id), physical_(traits(id).physical), width_(traits(id).width) {
  if (id == TypeId::Decimal) {
    precision_ = kMaxInt64Precision;
    scale_ = 3;
  }
}

LogicalType LogicalType::decimal(int precision, int scale) {
  if (precision < 1 || precision > kMaxPrecision || scale < 0 || scale > precision) {
    fail(ErrorKind::Binder,
         "DECIMAL({},{}) is not a type: the precision must be 1 to {}, and the scale 0 to the precision",
         precision, scale, kMaxPrecision);
  }
  LogicalType type(precision > kMaxInt64Precision ? TypeId::HugeInt : TypeId::BigInt);
  type.id_ = TypeId::Decimal;
  type.precision_ = static_cast<uint8_t>(precision);
  type.scale_ = static_cast<uint8_t>(scale);
  return type;
}

std::string LogicalType::to_string() const {
  return is_decimal() ? fmt::format("DECIMAL({},{})", precision(), scale()) : traits(id_).name;
}

}  // namespace thresher
