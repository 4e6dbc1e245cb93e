#pragma once

#include <cstdint>
#include <string_view>

namespace thresher {

enum class Comparison : uint8_t {
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Distinct,     ///< IS DISTINCT FROM: never NULL.
  NotDistinct,  ///< IS NOT DISTINCT FROM: never NULL.
};

/// The comparison that says the same with its operands swapped.
Comparison mirrored(Comparison comparison);
/// The comparison that says NOT this one.
Comparison negated(Comparison comparison);
std::string_view to_string(Comparison comparison);

inline bool is_null_safe(Comparison comparison) { return comparison >= Comparison::Distinct; }
inline bool is_ordering(Comparison comparison) {
  return comparison >= Comparison::Less && comparison <= Comparison::GreaterEqual;
}

}  // namespace thresher
