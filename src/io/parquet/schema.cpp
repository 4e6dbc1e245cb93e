#include "io/parquet/schema.h"

#include "types/uuid.h"

#include <parquet/schema.h>

#include <algorithm>
#include <array>

namespace thresher::parquet {
namespace {

using Annotation = ::parquet::LogicalType;
using Physical = ::parquet::Type;

/// Two's complement, most significant byte first.
template <typename Out>
bool convert_big_endian(const uint8_t* stored, size_t width, size_t count, void* out) {
  auto* values = static_cast<Out*>(out);
  size_t i = 0;
  if (width > 0 && width <= sizeof(int64_t)) {
    // A whole word is loaded for each value but the last few, and the bytes of the next are shifted out.
    for (const size_t last = count - std::min(count, sizeof(int64_t)); i < last; ++i, stored += width) {
      values[i] =
          static_cast<int64_t>(__builtin_bswap64(load_unaligned<uint64_t>(stored))) >> (64 - 8 * width);
    }
  }
  bool all_fit = true;
  for (; i < count; ++i, stored += width) {
    Out value = width > 0 && stored[0] >= 0x80 ? -1 : 0;
    for (size_t byte = 0; byte < width; ++byte) {
      all_fit &= !__builtin_mul_overflow(value, 256, &value);
      value |= stored[byte];
    }
    values[i] = value;
  }
  return all_fit;
}

using TwelveBytes = std::array<uint32_t, 3>;

/// Nanoseconds of the day, then the Julian day.
bool convert_int96(TwelveBytes stored, int64_t& out) {
  constexpr int64_t kJulianDayOf1970 = 2'440'588;
  const auto micros = make_timestamp(static_cast<int32_t>(stored[2]) - kJulianDayOf1970,
                                     load_unaligned<int64_t>(stored.data()) / 1000);
  out = micros.value_or(0);
  return micros.has_value();
}

/// Months, days and milliseconds.
bool convert_interval(TwelveBytes stored, Interval& out) {
  out = {static_cast<int32_t>(stored[0]), static_cast<int32_t>(stored[1]), int64_t{stored[2]} * 1000};
  return true;
}

ColumnLayout left_to_library() { return {.is_for_library = true}; }

bool convert_uuid(UuidBytes stored, Int128& out) {
  out = uuid_of_bytes(stored);
  return true;
}

ColumnLayout integer_layout(const ::parquet::IntLogicalType& integer) {
  const bool is_signed = integer.is_signed();
  switch (integer.bit_width()) {
    case 8:
      return is_signed ? ColumnLayout{TypeId::TinyInt, 4, convert_each<resize_integer<int32_t, int8_t>>}
                       : ColumnLayout{TypeId::UTinyInt, 4, convert_each<resize_integer<int32_t, uint8_t>>};
    case 16:
      return is_signed ? ColumnLayout{TypeId::SmallInt, 4, convert_each<resize_integer<int32_t, int16_t>>}
                       : ColumnLayout{TypeId::USmallInt, 4, convert_each<resize_integer<int32_t, uint16_t>>};
    case 32: return {is_signed ? TypeId::Integer : TypeId::UInteger, 4};
    default: return {is_signed ? TypeId::BigInt : TypeId::UBigInt, 8};
  }
}

ColumnLayout decimal_layout(const ::parquet::DecimalLogicalType& decimal, Physical::type physical,
                            size_t width) {
  if (decimal.precision() > LogicalType::kMaxPrecision) return left_to_library();
  const LogicalType type = LogicalType::decimal(decimal.precision(), decimal.scale());
  if (physical == Physical::INT32) return {type, width, convert_each<resize_integer<int32_t, int64_t>>};
  if (physical == Physical::INT64) return {type, width};
  return {type, width, type.fits_int64() ? convert_big_endian<int64_t> : convert_big_endian<Int128>};
}

ColumnLayout time_layout(const ::parquet::TimeLogicalType& time) {
  switch (time.time_unit()) {
    case Annotation::TimeUnit::MILLIS: return {TypeId::Time, 4, convert_each<multiply_ticks<int32_t, 1000>>};
    case Annotation::TimeUnit::NANOS: return {TypeId::TimeNs, 8};
    default: return {TypeId::Time, 8};
  }
}

ColumnLayout timestamp_layout(const ::parquet::TimestampLogicalType& timestamp) {
  const bool is_instant = timestamp.is_adjusted_to_utc() && !timestamp.is_from_converted_type();
  const TypeId type = is_instant ? TypeId::TimestampTz : TypeId::Timestamp;
  switch (timestamp.time_unit()) {
    case Annotation::TimeUnit::MILLIS: return {type, 8, convert_each<multiply_ticks<int64_t, 1000>>};
    case Annotation::TimeUnit::NANOS: return {is_instant ? TypeId::TimestampTzNs : TypeId::TimestampNs, 8};
    default: return {type, 8};
  }
}

ColumnLayout physical_layout(const ::parquet::ColumnDescriptor& column) {
  switch (column.physical_type()) {
    case Physical::BOOLEAN: return {TypeId::Boolean, 1};
    case Physical::INT32: return {TypeId::Integer, 4};
    case Physical::INT64: return {TypeId::BigInt, 8};
    case Physical::INT96: return {TypeId::Timestamp, 12, convert_each<convert_int96>};
    case Physical::FLOAT: return {TypeId::Float, 4};
    case Physical::DOUBLE: return {TypeId::Double, 8};
    case Physical::BYTE_ARRAY: return {TypeId::Blob, 0};
    case Physical::FIXED_LEN_BYTE_ARRAY: return {TypeId::Blob, static_cast<size_t>(column.type_length())};
    default: return left_to_library();
  }
}

/// The library has checked that the annotation suits the physical type.
ColumnLayout leaf_layout(const ::parquet::ColumnDescriptor& column) {
  ColumnLayout physical = physical_layout(column);
  const Annotation& annotation = *column.logical_type();
  switch (annotation.type()) {
    case Annotation::Type::STRING:
    case Annotation::Type::ENUM:
    case Annotation::Type::JSON: return {TypeId::Varchar, physical.width};
    case Annotation::Type::INT:
      return integer_layout(static_cast<const ::parquet::IntLogicalType&>(annotation));
    case Annotation::Type::DECIMAL:
      return decimal_layout(static_cast<const ::parquet::DecimalLogicalType&>(annotation),
                            column.physical_type(), physical.width);
    case Annotation::Type::DATE: return {TypeId::Date, 4};
    case Annotation::Type::TIME:
      return time_layout(static_cast<const ::parquet::TimeLogicalType&>(annotation));
    case Annotation::Type::TIMESTAMP:
      return timestamp_layout(static_cast<const ::parquet::TimestampLogicalType&>(annotation));
    case Annotation::Type::INTERVAL: return {TypeId::Interval, 12, convert_each<convert_interval>};
    case Annotation::Type::FLOAT16: return {TypeId::Float, 2, convert_each<widen_half_float>};
    case Annotation::Type::UUID: return {TypeId::Uuid, sizeof(UuidBytes), convert_each<convert_uuid>};
    default: return physical;
  }
}

UsableBounds usable_bounds(const ::parquet::ColumnDescriptor& column) {
  const Physical::type physical = column.physical_type();
  if (column.sort_order() == ::parquet::SortOrder::UNKNOWN || physical == Physical::INT96)
    return UsableBounds::None;
  if (column.column_order().get_order() == ::parquet::ColumnOrder::TYPE_DEFINED_ORDER)
    return UsableBounds::TypeDefined;
  const bool is_integer = physical == Physical::INT32 || physical == Physical::INT64;
  return is_integer && column.sort_order() == ::parquet::SortOrder::SIGNED ? UsableBounds::Signed
                                                                           : UsableBounds::None;
}

}  // namespace

std::vector<ColumnLayout> column_layouts(const ::parquet::SchemaDescriptor& schema) {
  const ::parquet::schema::GroupNode& root = *schema.group_node();
  std::vector<ColumnLayout> layouts;
  int leaf = 0;
  for (int field = 0; field < root.field_count(); ++field) {
    const ::parquet::schema::Node& node = *root.field(field);
    ColumnLayout& layout = layouts.emplace_back(
        node.is_primitive() && !node.is_repeated() ? leaf_layout(*schema.Column(leaf)) : left_to_library());
    layout.is_optional = node.is_optional();
    layout.leaf = leaf;
    if (layout.is_flat()) layout.usable_bounds = usable_bounds(*schema.Column(leaf));
    while (leaf < schema.num_columns() && schema.GetColumnRoot(leaf) == &node) ++leaf;
  }
  return layouts;
}

}  // namespace thresher::parquet
