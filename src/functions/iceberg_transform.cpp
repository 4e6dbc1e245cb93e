#include "functions/iceberg_transform.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/uuid.h"
#include "vector/physical_dispatch.h"

namespace thresher {

namespace {

using TransformKind = IcebergTransform::Kind;

/// By MurmurHash3's x86 variant of 32 bits, with the seed 0.
int32_t bucket_of_bytes(std::string_view bytes, int32_t buckets) {
  uint32_t hash = 0;
  for (size_t i = 0; i < bytes.size(); i += 4) {
    uint32_t word = 0;
    std::memcpy(&word, &bytes[i], std::min<size_t>(4, bytes.size() - i));
    hash ^= std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593;
    if (i + 4 <= bytes.size()) hash = std::rotl(hash, 13) * 5 + 0xE6546B64;
  }
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return static_cast<int32_t>((hash ^ hash >> 16) & INT32_MAX) % buckets;
}

/// For a type that is stored as an integer. The result wraps as Java's does.
Int128 transformed(IcebergTransform transform, const LogicalType& type, Int128 value) {
  if (transform.kind == TransformKind::Identity) return value;
  if (transform.kind == TransformKind::Truncate)
    return value - floor_modulo<Int128>(value, transform.parameter);
  if (type.is_decimal()) return bucket_of_bytes(shortest_big_endian(value), transform.parameter);
  if (type.id() == TypeId::Uuid) {
    const UuidBytes bytes = bytes_of_uuid(value);
    return bucket_of_bytes({bytes.data(), bytes.size()}, transform.parameter);
  }
  const auto ticks = floor_divide<int64_t>(static_cast<int64_t>(value), is_in_nanos(type.id()) ? 1000 : 1);
  if (transform.kind == TransformKind::Bucket)
    return bucket_of_bytes({reinterpret_cast<const char*>(&ticks), sizeof(ticks)}, transform.parameter);
  if (transform.kind == TransformKind::Hour) return floor_divide(ticks, kMicrosPerHour);
  const int32_t days = type.id() == TypeId::Date ? static_cast<int32_t>(ticks) : day_of_timestamp(ticks);
  if (transform.kind == TransformKind::Day) return days;
  const CivilDate date = civil_from_days(days);
  return transform.kind == TransformKind::Year ? date.year - 1970 : 12 * (date.year - 1970) + date.month - 1;
}

std::string_view first_code_points(std::string_view text, int32_t count) {
  const auto past =
      std::ranges::find_if(text, [&](char byte) { return (byte & 0xC0) != 0x80 && count-- == 0; });
  return {text.begin(), past};
}

void transform_integers(IcebergTransform transform, const Vector& values, size_t count, Vector& result) {
  const size_t width = result.type().width();
  std::byte* out = result.reset(result.type(), count);
  dispatch_physical(values.type().physical(), [&]<typename T>() {
    if constexpr (std::is_integral_v<T> || std::is_same_v<T, Int128>) {
      const ArgumentRows<T> rows(values);
      for (size_t row = 0; row < count; ++row) {
        const Int128 key = transformed(transform, values.type(), rows[row]);
        std::memcpy(out + row * width, &key, width);
      }
    }
  });
}

bool bind_partition_key(ScalarFunction& call) {
  take_arguments_as_they_are(call);
  const auto transform = IcebergTransform::parse(constant_argument(call, 0, "transform").as_string());
  const LogicalType type = call.parameter_types[1];
  call.result_type = transform.key_type(type).value();
  const ScalarKernel of_text =
      transform.kind == TransformKind::Bucket
          ? row_kernel([=](std::string_view text) { return bucket_of_bytes(text, transform.parameter); })
          : row_kernel([=](std::string_view text) { return first_code_points(text, transform.parameter); });
  call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    type.is_string() ? of_text(arguments.subspan(1), count, result)
                     : transform_integers(transform, arguments[1], count, result);
  };
  return true;
}

}  // namespace

IcebergTransform IcebergTransform::parse(std::string_view name) {
  constexpr std::string_view kNames[] = {"",     "void",  "identity", "bucket", "truncate",
                                         "year", "month", "day",      "hour"};
  const size_t bracket = std::min(name.find('['), name.size());
  const auto* found = std::ranges::find(kNames, name.substr(0, bracket));
  if (found == std::end(kNames)) return {};
  IcebergTransform transform{static_cast<Kind>(found - std::begin(kNames))};
  if (transform.kind != Kind::Bucket && transform.kind != Kind::Truncate)
    return bracket == name.size() ? transform : IcebergTransform();
  if (bracket < name.size()) std::from_chars(name.begin() + bracket + 1, name.end(), transform.parameter);
  return transform.parameter > 0 ? transform : IcebergTransform();
}

bool IcebergTransform::takes(const LogicalType& type) const {
  const TypeId id = type.id();
  const bool is_ordinal =
      type.is_integer() || type.is_decimal() || id == TypeId::Varchar || id == TypeId::Blob;
  switch (kind) {
    case Kind::Unknown: return false;
    case Kind::Void: return true;
    case Kind::Identity: return !type.is_nested() && id != TypeId::Variant;
    case Kind::Bucket:
      return is_ordinal || is_timestamp(id) || id == TypeId::Date || id == TypeId::Time || id == TypeId::Uuid;
    case Kind::Truncate: return is_ordinal;
    default: return is_timestamp(id) || (id == TypeId::Date && kind != Kind::Hour);
  }
}

std::optional<LogicalType> IcebergTransform::key_type(const LogicalType& type) const {
  if (!takes(type)) return std::nullopt;
  if (kind == Kind::Day) return TypeId::Date;
  if (kind != Kind::Identity && kind != Kind::Truncate) return TypeId::Integer;
  if (type.is_floating() || type.id() == TypeId::Blob) return std::nullopt;
  return is_zoned(type.id()) ? TypeId::BigInt : type;
}

int32_t IcebergTransform::bucket_of(const Value& value) const {
  return value.type().is_string()
             ? bucket_of_bytes(value.as_string(), parameter)
             : static_cast<int32_t>(transformed(*this, value.type(), value.as_integer()));
}

std::string shortest_big_endian(Int128 digits) {
  std::string bytes(1, static_cast<char>(digits));
  for (; digits < INT8_MIN || digits > INT8_MAX; digits >>= 8)
    bytes.insert(0, 1, static_cast<char>(digits >> 8));
  return bytes;
}

void add_partition_key(FunctionTable& table) { table.add({kPartitionKey}, bind_partition_key); }

}  // namespace thresher
