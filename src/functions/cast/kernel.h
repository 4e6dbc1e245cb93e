#pragma once

#include "functions/cast/families.h"
#include "functions/row_kernel.h"

namespace thresher {

/// The cast that calls `convert` on each `From`; it returns an optional, empty if the value does not convert.
template <typename From, typename Convert>
Cast fallible_cast(CastFailure failure, Convert convert) {
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const ArgumentRows<From> source(arguments[0]);
    ResultRows<typename std::invoke_result_t<Convert, From>::value_type> out(result, count);
    for (size_t row = 0; row < count; ++row) {
      if (const auto value = convert(source[row])) {
        out.set(row, *value);
      } else {
        failure(arguments[0], row, result);
      }
    }
  };
  return {kernel, true};
}

}  // namespace thresher
