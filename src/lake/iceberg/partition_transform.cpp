#include "lake/iceberg/partition_transform.h"

#include <algorithm>

#include "types/calendar.h"
#include "types/temporal_types.h"

namespace thresher::lake {

PartitionTransform::PartitionTransform(std::string_view name, size_t field, LogicalType type)
    : transform_(IcebergTransform::parse(name)), field_(field), type_(type) {
  if (!transform_.takes(type) || transform_.kind == Kind::Void) transform_ = {};
}

LogicalType PartitionTransform::result_type() const {
  if (transform_.kind == Kind::Unknown) return TypeId::Null;
  return transform_.kind == Kind::Identity || transform_.kind == Kind::Truncate ? type_ : TypeId::Integer;
}

Value PartitionTransform::edge_of_period(Int128 period, bool is_before) const {
  const auto months = static_cast<int64_t>(transform_.kind == Kind::Year ? 12 * period : period);
  const std::optional<int64_t> days =
      transform_.kind >= Kind::Day
          ? std::optional(transform_.kind == Kind::Day ? months : 0)
          : std::optional<int64_t>(checked_days_from_civil(1970 + floor_divide<int64_t>(months, 12),
                                                           1 + floor_modulo<int64_t>(months, 12), 1));
  if (!days) return {};
  const int step = is_before ? 1 : 0;
  if (type_.id() == TypeId::Date)
    return finite_days(*days - step) ? Value::integer(type_, *days - step) : Value();
  const Int128 micros =
      transform_.kind == Kind::Hour ? period * kMicrosPerHour : Int128{*days} * kMicrosPerDay;
  const std::optional<int64_t> ticks = finite_ticks(micros * (is_in_nanos(type_.id()) ? 1000 : 1) - step);
  return ticks ? Value::integer(type_, *ticks) : Value();
}

bool PartitionTransform::may_match(const FileFilter& filter, const Value& lower, const Value& upper,
                                   bool may_be_null) const {
  ColumnStatistics column{.null_count = may_be_null || transform_.kind == Kind::Unknown ? std::nullopt
                                                                                        : std::optional(0)};
  if (lower.is_null() || upper.is_null() || transform_.kind == Kind::Unknown || type_.is_floating()) {
    // A float's bounds leave out NaN.
  } else if (transform_.kind == Kind::Identity) {
    column = {lower, upper, column.null_count};
  } else if (transform_.kind == Kind::Truncate && type_.id() == TypeId::Varchar) {
    column = {lower, Value::string(upper.as_string() + "\U0010FFFF\U0010FFFF"), column.null_count};
  } else if (transform_.kind == Kind::Truncate && type_.is_integer()) {
    // Truncating the lowest values overflows, and puts them among the highest.
    const Int128 end = upper.as_integer() + transform_.parameter;
    if (end < (type_.width() == sizeof(int32_t) ? INT32_MAX : INT64_MAX))
      column = {lower, Value::integer(type_, end - 1), column.null_count};
  } else if (transform_.kind >= Kind::Year) {
    // Old writers put a time before 1970 into the period after its own.
    const Int128 first = lower.as_integer() - (lower.as_integer() <= 0 ? 1 : 0);
    column = {edge_of_period(first, false), edge_of_period(upper.as_integer() + 1, true), column.null_count};
  } else if (const auto values =
                 transform_.kind == Kind::Bucket ? filter.required_values(field_) : std::nullopt) {
    return std::ranges::any_of(*values, [&](const Value& value) {
      const int32_t bucket = transform_.bucket_of(value);
      return lower.as_integer() <= bucket && bucket <= upper.as_integer();
    });
  }
  return filter.may_match(1, [&](size_t field) { return field == field_ ? column : ColumnStatistics(); });
}

}  // namespace thresher::lake
