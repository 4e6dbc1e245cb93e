#pragma once

#include <optional>

#include "functions/scalar_function.h"

namespace thresher {

/// A conversion bound for one pair of types.
struct Cast {
  /// The kernel takes one argument and need not handle NULLs.
  ScalarKernel kernel;
  /// Whether some value of the source type does not convert.
  bool can_fail = false;
  /// If set, the kernel may be given NULLs, and passes them on.
  bool takes_nulls = false;
};

/// The conversion between two types. A value that does not convert raises a Conversion error
/// that names it, or becomes NULL if `null_on_failure`. Raises if the types have no conversion.
Cast bind_cast(const LogicalType& from, const LogicalType& to, bool null_on_failure = false,
               TimeZone zone = StatementClock::current().zone);

Value cast_value(const Value& value, const LogicalType& to);

/// The type that both convert to implicitly, in a comparison, CASE or UNION; none if there is no such type.
/// It has an Arrow form only if all values that are not NULL have that form.
std::optional<LogicalType> common_type(const Argument& left, const Argument& right);
/// Returns the common type of any number of arguments, which is the NULL type if there are none.
std::optional<LogicalType> common_type(std::span<const Argument> arguments);

}  // namespace thresher
