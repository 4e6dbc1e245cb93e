#include "types/value.h"

#include <bit>
#include <cmath>

namespace thresher {

bool Value::is_identical(const Value& other) const {
  if (type_ != other.type_ || is_null() != other.is_null()) return false;
  if (is_null()) return true;
  if (type_.is_floating()) {
    return std::bit_cast<uint64_t>(as_double()) == std::bit_cast<uint64_t>(other.as_double());
  }
  if (type_.id() == TypeId::Interval) {
    return std::bit_cast<UInt128>(as_interval()) == std::bit_cast<UInt128>(other.as_interval());
  }
  return payload_ == other.payload_;
}

std::weak_ordering Value::compare(const Value& other) const {
  if (type_.is_stored_as_integer()) return as_integer() <=> other.as_integer();
  if (type_.is_string()) return as_string() <=> other.as_string();
  if (!type_.is_floating()) return as_interval() <=> other.as_interval();
  const double left = as_double();
  const double right = other.as_double();
  if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
  return (left > right) <=> (left < right);
}

}  // namespace thresher
