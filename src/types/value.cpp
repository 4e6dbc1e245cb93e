#include "types/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>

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
  if (type_.id() == TypeId::IntervalNs)
    return std::bit_cast<UInt128>(as_nano_interval()) == std::bit_cast<UInt128>(other.as_nano_interval());
  if (!type_.is_nested()) return compare(other) == 0;
  return union_member() == other.union_member() &&
         std::ranges::equal(children(), other.children(), std::mem_fn(&Value::is_identical));
}

std::weak_ordering Value::compare(const Value& other) const {
  if (type_.is_stored_as_integer()) return as_integer() <=> other.as_integer();
  if (type_.is_string()) return as_string() <=> other.as_string();
  if (type_.is_nested()) {
    if (union_member() != other.union_member()) return union_member() <=> other.union_member();
    return std::lexicographical_compare_three_way(children().begin(), children().end(),
                                                  other.children().begin(), other.children().end(),
                                                  [](const Value& a, const Value& b) -> std::weak_ordering {
                                                    if (a.is_null() || b.is_null())
                                                      return a.is_null() <=> b.is_null();
                                                    return a.compare(b);
                                                  });
  }
  if (type_.id() == TypeId::IntervalNs) return as_nano_interval() <=> other.as_nano_interval();
  if (!type_.is_floating()) return as_interval() <=> other.as_interval();
  const double left = as_double();
  const double right = other.as_double();
  if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
  return (left > right) <=> (left < right);
}

}  // namespace thresher
