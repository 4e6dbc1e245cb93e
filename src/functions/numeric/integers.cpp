// Divisors, factorials and bits of whole numbers.

#include <bit>
#include <numeric>

#include "base/error.h"
#include "functions/batch_kernel.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"

namespace thresher {

namespace {

UInt128 magnitude(Int128 value) {
  return value < 0 ? -static_cast<UInt128>(value) : static_cast<UInt128>(value);
}

UInt128 common_divisor(UInt128 left, UInt128 right) {
  while (right != 0 && (left | right) > UINT64_MAX) left = std::exchange(right, left % right);
  return right == 0 ? left : std::gcd(static_cast<uint64_t>(left), static_cast<uint64_t>(right));
}

template <typename T>
T greatest_common_divisor(T left, T right) {
  T divisor = 0;
  if (__builtin_add_overflow(common_divisor(magnitude(left), magnitude(right)), 0, &divisor))
    fail(ErrorKind::OutOfRange, "Overflow in gcd({}, {})", left, right);
  return divisor;
}

template <typename T>
T least_common_multiple(T left, T right) {
  if (left == 0 || right == 0) return 0;
  UInt128 wide = 0;
  T multiple = 0;
  if (__builtin_mul_overflow(magnitude(left) / common_divisor(magnitude(left), magnitude(right)),
                             magnitude(right), &wide) ||
      __builtin_add_overflow(wide, 0, &multiple))
    fail(ErrorKind::OutOfRange, "Overflow in lcm({}, {})", left, right);
  return multiple;
}

Int128 factorial(int32_t number) {
  constexpr int32_t kLargestThatFits = 33;
  if (number < 0 || number > kLargestThatFits)
    fail(ErrorKind::OutOfRange, "factorial takes 0 to {}, not {}", kLargestThatFits, number);
  Int128 product = 1;
  for (int32_t factor = 2; factor <= number; ++factor) product *= factor;
  return product;
}

template <typename Unsigned>
ScalarKernel bit_count_kernel() {
  return batch_kernel([](Unsigned value) { return static_cast<int8_t>(std::popcount(value)); });
}

int16_t count_wide_bits(Int128 value) {
  return static_cast<int16_t>(std::popcount(static_cast<uint64_t>(value)) +
                              std::popcount(static_cast<uint64_t>(value >> 64)));
}

/// By the argument's own width, since a negative number has more bits in a wider type.
bool bind_bit_count(ScalarFunction& call) {
  if (call.arguments.size() != 1) return false;
  const LogicalType type =
      call.arguments[0].type.id() == TypeId::Null ? TypeId::BigInt : call.arguments[0].type;
  call.parameter_types = {type};
  call.result_type = type.fits_int64() ? TypeId::TinyInt : TypeId::SmallInt;
  if (!type.fits_int64()) call.parameter_types = {TypeId::HugeInt};
  call.kernel = !type.fits_int64()  ? row_kernel(count_wide_bits)
                : type.width() == 1 ? bit_count_kernel<uint8_t>()
                : type.width() == 2 ? bit_count_kernel<uint16_t>()
                : type.width() == 4 ? bit_count_kernel<uint32_t>()
                                    : bit_count_kernel<uint64_t>();
  return type.is_integer();
}

Int128 binomial(int32_t items, int32_t chosen) {
  if (items < 0 || chosen < 0)
    fail(ErrorKind::OutOfRange, "binom takes no negative numbers, such as {}", std::min(items, chosen));
  Int128 ways = chosen <= items ? 1 : 0;
  for (int64_t step = 1; step <= std::min(chosen, items - chosen); ++step) {
    // Dividing first keeps every product within the result's range.
    const int64_t common = std::gcd(static_cast<int64_t>(ways % step), step);
    if (__builtin_mul_overflow(ways / common, (items - step + 1) / (step / common), &ways))
      fail(ErrorKind::OutOfRange, "binom({}, {}) is too large for a HUGEINT", items, chosen);
  }
  return ways;
}

}  // namespace

void add_integer_functions(FunctionTable& table) {
  using enum TypeId;
  table.add({"gcd", "greatest_common_divisor"}, {BigInt, BigInt}, BigInt,
            row_kernel(greatest_common_divisor<int64_t>), Failure::Possible);
  table
      .add({"gcd", "greatest_common_divisor"}, {HugeInt, HugeInt}, HugeInt,
           row_kernel(greatest_common_divisor<Int128>), Failure::Possible)
      .doc("a, b", "The greatest common divisor.", "gcd(12, 18)", "6");
  table.add({"lcm", "least_common_multiple"}, {BigInt, BigInt}, BigInt,
            row_kernel(least_common_multiple<int64_t>), Failure::Possible);
  table
      .add({"lcm", "least_common_multiple"}, {HugeInt, HugeInt}, HugeInt,
           row_kernel(least_common_multiple<Int128>), Failure::Possible)
      .doc("a, b", "The least common multiple.", "lcm(12, 18)", "36");
  table.add({"factorial"}, {Integer}, HugeInt, row_kernel(factorial), Failure::Possible)
      .doc("n", "The product of 1 to `n`; also `n!`.", "factorial(5)", "120");
  table.add({"bit_count"}, bind_bit_count).doc("n", "The number of bits that are set.", "bit_count(7)", "3");
  table
      .add({"binom"}, {TypeId::Integer, TypeId::Integer}, TypeId::HugeInt, row_kernel(binomial),
           Failure::Possible)
      .doc("n, k", "The number of ways to choose k of n.", "binom(5, 2)", "10");
}

}  // namespace thresher
