// Plain loops, which the compiler vectorizes for each target.

#include "kernels/arithmetic.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/arithmetic.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace thresher::HWY_NAMESPACE {
namespace {

/// Zero if `value` fits a signed integer of `kBits` bits.
template <int kBits>
HWY_INLINE uint64_t excess(uint64_t value) {
  return (value + (uint64_t{1} << (kBits - 1))) >> kBits;
}

// Each operation ORs into `doubt` something that is zero when its result is good.

template <Arithmetic kOperation>
HWY_INLINE int64_t apply(int64_t left, int64_t right, uint64_t& doubt) {
  constexpr int kBitsBelow18Digits = 60;
  if constexpr (kOperation == Arithmetic::Multiply) {
    const int64_t product = int64_t{static_cast<int32_t>(left)} * static_cast<int32_t>(right);
    doubt |= excess<32>(left) | excess<32>(right) | excess<kBitsBelow18Digits>(product);
    return product;
  } else {
    doubt |= excess<kBitsBelow18Digits - 1>(left) | excess<kBitsBelow18Digits - 1>(right);
    const auto term = static_cast<uint64_t>(right);
    return static_cast<int64_t>(kOperation == Arithmetic::Add ? left + term : left - term);
  }
}

template <Arithmetic kOperation>
HWY_INLINE int32_t apply(int32_t left, int32_t right, uint64_t& doubt) {
  const int64_t wide = left;
  const int64_t result = kOperation == Arithmetic::Add        ? wide + right
                         : kOperation == Arithmetic::Subtract ? wide - right
                                                              : wide * right;
  doubt |= excess<32>(result);
  return static_cast<int32_t>(result);
}

template <Arithmetic kOperation>
HWY_INLINE double apply(double left, double right, uint64_t& /*doubt*/) {
  return kOperation == Arithmetic::Add        ? left + right
         : kOperation == Arithmetic::Subtract ? left - right
                                              : left * right;
}

template <Arithmetic kOperation, typename T>
HWY_INLINE bool apply_all(NumberOperand<T> left, NumberOperand<T> right, size_t count, T* HWY_RESTRICT out) {
  uint64_t doubt = 0;
  const T first_left = left.values[0];
  const T first_right = right.values[0];
  if (left.is_constant && right.is_constant) {
    for (size_t i = 0; i < count; ++i) out[i] = apply<kOperation>(first_left, first_right, doubt);
  } else if (left.is_constant) {
    for (size_t i = 0; i < count; ++i) out[i] = apply<kOperation>(first_left, right.values[i], doubt);
  } else if (right.is_constant) {
    for (size_t i = 0; i < count; ++i) out[i] = apply<kOperation>(left.values[i], first_right, doubt);
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = apply<kOperation>(left.values[i], right.values[i], doubt);
  }
  return doubt == 0;
}

template <typename T>
HWY_INLINE bool apply_any(Arithmetic operation, NumberOperand<T> left, NumberOperand<T> right, size_t count,
                          T* out) {
  if (operation == Arithmetic::Add) return apply_all<Arithmetic::Add>(left, right, count, out);
  if (operation == Arithmetic::Subtract) return apply_all<Arithmetic::Subtract>(left, right, count, out);
  return apply_all<Arithmetic::Multiply>(left, right, count, out);
}

}  // namespace

bool compute_int64(Arithmetic operation, NumberOperand<int64_t> left, NumberOperand<int64_t> right,
                   size_t count, int64_t* out) {
  return apply_any(operation, left, right, count, out);
}

bool compute_int32(Arithmetic operation, NumberOperand<int32_t> left, NumberOperand<int32_t> right,
                   size_t count, int32_t* out) {
  return apply_any(operation, left, right, count, out);
}

void compute_double(Arithmetic operation, NumberOperand<double> left, NumberOperand<double> right,
                    size_t count, double* out) {
  apply_any(operation, left, right, count, out);
}

}  // namespace thresher::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace thresher {

HWY_EXPORT(compute_int64);
HWY_EXPORT(compute_int32);
HWY_EXPORT(compute_double);

bool compute_if_small(Arithmetic operation, NumberOperand<int64_t> left, NumberOperand<int64_t> right,
                      size_t count, int64_t* out) {
  return HWY_DYNAMIC_DISPATCH(compute_int64)(operation, left, right, count, out);
}

bool compute_if_small(Arithmetic operation, NumberOperand<int32_t> left, NumberOperand<int32_t> right,
                      size_t count, int32_t* out) {
  return HWY_DYNAMIC_DISPATCH(compute_int32)(operation, left, right, count, out);
}

void compute(Arithmetic operation, NumberOperand<double> left, NumberOperand<double> right, size_t count,
             double* out) {
  HWY_DYNAMIC_DISPATCH(compute_double)(operation, left, right, count, out);
}

}  // namespace thresher
#endif
