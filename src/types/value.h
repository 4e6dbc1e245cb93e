#pragma once

#include <compare>
#include <string>
#include <utility>
#include <variant>

#include "types/int128.h"
#include "types/interval.h"
#include "types/logical_type.h"

namespace thresher {

/// One boxed value, for literals, statistics and printing. Never used inside a row loop.
class Value {
 public:
  /// A NULL.
  Value() = default;
  explicit Value(LogicalType type) : type_(type) {}

  static Value boolean(bool value) { return integer(TypeId::Boolean, value ? 1 : 0); }
  /// Of any type stored as an integer: a decimal's unscaled digits, a date's days. Must be in range.
  static Value integer(LogicalType type, Int128 value) { return {type, value}; }
  static Value floating(LogicalType type, double value) { return {type, value}; }
  static Value interval(Interval value) { return {TypeId::Interval, value}; }
  static Value string(std::string value, LogicalType type = TypeId::Varchar) {
    return {type, std::move(value)};
  }

  const LogicalType& type() const { return type_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(payload_); }
  bool is_true() const { return type_.id() == TypeId::Boolean && !is_null() && as_integer() != 0; }

  Int128 as_integer() const { return std::get<Int128>(payload_); }
  double as_double() const { return std::get<double>(payload_); }
  Interval as_interval() const { return std::get<Interval>(payload_); }
  const std::string& as_string() const { return std::get<std::string>(payload_); }

  /// Whether the two have the same type and representation; NULL is identical to NULL.
  bool is_identical(const Value& other) const;
  /// The key order of two values of one type, neither NULL: NaN is the largest, and -0.0 equals 0.0.
  std::weak_ordering compare(const Value& other) const;

 private:
  using Payload = std::variant<std::monostate, Int128, double, Interval, std::string>;

  Value(LogicalType type, Payload payload) : type_(type), payload_(std::move(payload)) {}

  LogicalType type_;
  Payload payload_;
};

}  // namespace thresher
