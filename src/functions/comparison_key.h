#pragma once

#include <string_view>

#include "types/logical_type.h"

namespace thresher {

// Kernels compare values as they are stored. Text with a collation, and VARIANTs, are equal or in order by
// another rule, so a plan compares a key that is computed from them.

/// Whether the type has such values, at any depth.
bool needs_comparison_key(const LogicalType& type);

/// The scalar function that gives that key.
inline constexpr std::string_view kComparisonKey = "comparison key";

}  // namespace thresher
