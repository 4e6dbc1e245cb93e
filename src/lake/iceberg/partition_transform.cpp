#include "lake/iceberg/partition_transform.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "stores/http/document.h"
#include "types/calendar.h"
#include "types/temporal_types.h"

namespace thresher::lake {

namespace {

/// MurmurHash3's x86 variant of 32 bits, with the seed 0.
uint32_t murmur3(std::string_view bytes) {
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
  return hash ^ hash >> 16;
}

}  // namespace

PartitionTransform::PartitionTransform(std::string_view name, size_t field, LogicalType type)
    : field_(field), type_(type) {
  static const std::map<std::string_view, Kind> kinds = {
      {"identity", Kind::Identity}, {"bucket", Kind::Bucket}, {"truncate", Kind::Truncate},
      {"year", Kind::Year},         {"month", Kind::Month},   {"day", Kind::Day},
      {"hour", Kind::Hour}};
  const size_t bracket = std::min(name.find('['), name.size());
  if (const auto found = kinds.find(name.substr(0, bracket)); found != kinds.end()) kind_ = found->second;
  if (bracket + 2 < name.size())
    parameter_ =
        static_cast<int32_t>(parse_count(name.substr(bracket + 1, name.size() - bracket - 2)).value_or(0));
  const bool has_periods = is_timestamp(type.id()) || (type.id() == TypeId::Date && kind_ != Kind::Hour);
  if (kind_ >= Kind::Year ? !has_periods : kind_ > Kind::Identity && parameter_ <= 0) kind_ = Kind::Unknown;
}

LogicalType PartitionTransform::result_type() const {
  if (kind_ == Kind::Unknown) return TypeId::Null;
  return kind_ == Kind::Identity || kind_ == Kind::Truncate ? type_ : TypeId::Integer;
}

Value PartitionTransform::edge_of_period(Int128 period, bool is_before) const {
  const auto months = static_cast<int64_t>(kind_ == Kind::Year ? 12 * period : period);
  const std::optional<int64_t> days =
      kind_ >= Kind::Day
          ? std::optional(kind_ == Kind::Day ? months : 0)
          : std::optional<int64_t>(checked_days_from_civil(1970 + floor_divide<int64_t>(months, 12),
                                                           1 + floor_modulo<int64_t>(months, 12), 1));
  if (!days) return {};
  const int step = is_before ? 1 : 0;
  if (type_.id() == TypeId::Date)
    return finite_days(*days - step) ? Value::integer(type_, *days - step) : Value();
  const Int128 micros = kind_ == Kind::Hour ? period * kMicrosPerHour : Int128{*days} * kMicrosPerDay;
  const std::optional<int64_t> ticks = finite_ticks(micros * (is_in_nanos(type_.id()) ? 1000 : 1) - step);
  return ticks ? Value::integer(type_, *ticks) : Value();
}

std::optional<int64_t> PartitionTransform::bucket_of(const Value& value) const {
  const TypeId id = type_.id();
  std::string bytes;
  if (id == TypeId::Varchar || id == TypeId::Blob) {
    bytes = value.as_string();
  } else if (type_.is_integer() || id == TypeId::Date || id == TypeId::Time || id == TypeId::Timestamp ||
             id == TypeId::TimestampTz) {
    const auto word = std::bit_cast<std::array<char, 8>>(static_cast<int64_t>(value.as_integer()));
    bytes.assign(word.begin(), word.end());
  } else {
    return std::nullopt;
  }
  return (murmur3(bytes) & INT32_MAX) % parameter_;
}

bool PartitionTransform::may_match(const FileFilter& filter, const Value& lower, const Value& upper,
                                   bool may_be_null) const {
  ColumnStatistics column{.null_count =
                              may_be_null || kind_ == Kind::Unknown ? std::nullopt : std::optional(0)};
  if (lower.is_null() || upper.is_null() || kind_ == Kind::Unknown || type_.is_floating()) {
    // A float's bounds leave out NaN.
  } else if (kind_ == Kind::Identity) {
    column = {lower, upper, column.null_count};
  } else if (kind_ == Kind::Truncate && type_.id() == TypeId::Varchar) {
    column = {lower, Value::string(upper.as_string() + "\U0010FFFF\U0010FFFF"), column.null_count};
  } else if (kind_ == Kind::Truncate && type_.is_integer()) {
    // Truncating the lowest values overflows, and puts them among the highest.
    const Int128 end = upper.as_integer() + parameter_;
    if (end < (type_.width() == sizeof(int32_t) ? INT32_MAX : INT64_MAX))
      column = {lower, Value::integer(type_, end - 1), column.null_count};
  } else if (kind_ >= Kind::Year) {
    // Old writers put a time before 1970 into the period after its own.
    const Int128 first = lower.as_integer() - (lower.as_integer() <= 0 ? 1 : 0);
    column = {edge_of_period(first, false), edge_of_period(upper.as_integer() + 1, true), column.null_count};
  } else if (const auto values = kind_ == Kind::Bucket ? filter.required_values(field_) : std::nullopt) {
    return std::ranges::any_of(*values, [&](const Value& value) {
      const std::optional<int64_t> bucket = bucket_of(value);
      return !bucket || (lower.as_integer() <= *bucket && *bucket <= upper.as_integer());
    });
  }
  return filter.may_match(1, [&](size_t field) { return field == field_ ? column : ColumnStatistics(); });
}

}  // namespace thresher::lake
