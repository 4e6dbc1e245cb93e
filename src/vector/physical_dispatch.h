#pragma once

#include <cstdint>

#include "types/int128.h"
#include "types/interval.h"
#include "types/logical_type.h"
#include "vector/string_view.h"

namespace thresher {

[[noreturn]] void refuse_nested_values();

/// Calls `visit.operator()<T>()` with the C++ type that holds values of `type`, which is not nested.
template <typename Visitor>
decltype(auto) dispatch_physical(PhysicalType type, Visitor&& visit) {
  switch (type) {
    case PhysicalType::Int8: return visit.template operator()<int8_t>();
    case PhysicalType::Int16: return visit.template operator()<int16_t>();
    case PhysicalType::Int32: return visit.template operator()<int32_t>();
    case PhysicalType::Int64: return visit.template operator()<int64_t>();
    case PhysicalType::Int128: return visit.template operator()<Int128>();
    case PhysicalType::UInt8: return visit.template operator()<uint8_t>();
    case PhysicalType::UInt16: return visit.template operator()<uint16_t>();
    case PhysicalType::UInt32: return visit.template operator()<uint32_t>();
    case PhysicalType::UInt64: return visit.template operator()<uint64_t>();
    case PhysicalType::Float: return visit.template operator()<float>();
    case PhysicalType::Double: return visit.template operator()<double>();
    case PhysicalType::Interval: return visit.template operator()<Interval>();
    case PhysicalType::NanoInterval: return visit.template operator()<NanoInterval>();
    case PhysicalType::String: return visit.template operator()<StringView>();
    case PhysicalType::Nested: break;
  }
  refuse_nested_values();
}

/// Sixteen bytes that are only moved.
struct Bytes16 {
  uint64_t low;
  uint64_t high;
};

/// Calls `visit.operator()<T>()` with a plain type of `width` bytes, for code that only moves values.
template <typename Visitor>
decltype(auto) dispatch_width(size_t width, Visitor&& visit) {
  switch (width) {
    case 1: return visit.template operator()<uint8_t>();
    case 2: return visit.template operator()<uint16_t>();
    case 4: return visit.template operator()<uint32_t>();
    case 8: return visit.template operator()<uint64_t>();
    default: return visit.template operator()<Bytes16>();
  }
}

}  // namespace thresher
