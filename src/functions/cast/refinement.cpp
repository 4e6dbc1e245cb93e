// Casts that narrow the values of a type to those of its refinement.

#include "base/error.h"
#include "functions/cast/kernel.h"
#include "functions/nested_vectors.h"
#include "types/calendar.h"

namespace thresher {

Cast bind_refining_cast(const LogicalType& to, CastFailure failure) {
  const Refinement refinement = to.refinement();
  if (const int64_t unit = refinement.timestamp_unit; unit > 0) {
    return fallible_cast<int64_t>(failure, [unit](int64_t micros) {
      return is_finite_time(micros) ? finite_ticks(divide_rounding<Int128>(micros, unit) * unit) : micros;
    });
  }
  return {[failure, size = refinement.array_size](std::span<const Vector> arguments, size_t count,
                                                  Vector& result) {
            const ArgumentRows<NestedEntry> lists(arguments[0]);
            auto* out = result.reset<NestedEntry>(result.type(), count);
            result.share_contents_of(arguments[0]);
            for (size_t row = 0; row < count; ++row) {
              out[row] = lists[row];
              if (out[row].length == size) continue;
              if (!failure.gives_null) {
                fail(ErrorKind::Conversion, "Could not convert a list of {} items to {}", out[row].length,
                     result.type().to_string());
              }
              failure(arguments[0], row, result);
            }
          },
          true};
}

}  // namespace thresher
