#pragma once

#include <algorithm>
#include <utility>

#include "base/array.h"
#include "functions/scalar_function.h"
#include "functions/shortcuts.h"
#include "kernels/simd_target.h"

namespace thresher {

namespace detail {

/// The values of an argument, repeated if it is a constant.
template <typename T>
class FlatArgument {
 public:
  FlatArgument(const Vector& vector, size_t count) : values_(vector.values<T>()) {
    if (!vector.is_constant()) return;
    repeated_.resize(count, *values_);
    values_ = repeated_.data();
  }

  const T* values() const { return values_; }

 private:
  const T* values_;
  Array<T> repeated_;
};

/// Returns false, and computes nothing, unless every row is ordinary.
template <typename Test, typename Function, typename Result, typename... Parameters>
bool apply_to_batch(Test is_ordinary, Function function,
                    Result (Function::* /*signature*/)(Parameters...) const,
                    std::span<const Vector> arguments, size_t count, Vector& result) {
  Result* const out = result.reset<Result>(result.type(), count);
  const auto apply = [&](const Parameters*... inputs) {
    return run_for_cpu([=] {
      size_t ordinary = 0;
      for (size_t row = 0; row < count; ++row) ordinary += is_ordinary(inputs[row]...) ? 1 : 0;
      if (ordinary < count) return false;
      for (size_t row = 0; row < count; ++row) out[row] = function(inputs[row]...);
      return true;
    });
  };
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    return apply(FlatArgument<Parameters>(arguments[kIndex], count).values()...);
  }(std::index_sequence_for<Parameters...>());
}

}  // namespace detail

/// Like `row_kernel`, for a lambda of fixed-width values that takes a few instructions. Its loop is compiled
/// for this CPU, and vectorized where that can be done. `general` takes each batch in which a row does not
/// pass `is_ordinary`, so the lambda need not check for overflow or infinities.
template <typename Test, typename Function>
ScalarKernel batch_kernel(Test is_ordinary, Function function, ScalarKernel general) {
  return [=, general = std::move(general)](std::span<const Vector> arguments, size_t count, Vector& result) {
    if ((general && !takes_shortcuts()) ||
        !detail::apply_to_batch(is_ordinary, function, &Function::operator(), arguments, count, result))
      general(arguments, count, result);
  };
}

/// The same for a lambda that takes any values.
template <typename Function>
ScalarKernel batch_kernel(Function function) {
  return batch_kernel([](auto... /*values*/) { return true; }, function, {});
}

/// Whether the magnitude of a value is below 2^`bits`.
constexpr bool is_within_bits(int64_t value, int bits) {
  return value > -(int64_t{1} << bits) && value < int64_t{1} << bits;
}

}  // namespace thresher
