#pragma once

#include <cstdint>

namespace thresher {

// The words of a window's frame, which mean the same in the syntax tree and in a plan.

enum class FrameUnit : uint8_t { Rows, Range, Groups };
enum class FrameBound : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
enum class FrameExclusion : uint8_t { NoOthers, CurrentRow, Group, Ties };

inline const char* to_sql(FrameUnit unit) {
  return unit == FrameUnit::Rows ? "ROWS" : unit == FrameUnit::Range ? "RANGE" : "GROUPS";
}

/// What follows the distance, if there is one.
inline const char* to_sql(FrameBound bound) {
  constexpr const char* kWords[] = {"UNBOUNDED PRECEDING", " PRECEDING", "CURRENT ROW", " FOLLOWING",
                                    "UNBOUNDED FOLLOWING"};
  return kWords[static_cast<int>(bound)];
}

inline const char* to_sql(FrameExclusion exclusion) {
  constexpr const char* kWords[] = {"", " EXCLUDE CURRENT ROW", " EXCLUDE GROUP", " EXCLUDE TIES"};
  return kWords[static_cast<int>(exclusion)];
}

}  // namespace thresher
