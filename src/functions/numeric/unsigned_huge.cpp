// UHUGEINT. With a number that may be negative or have a fraction, it is computed as a DOUBLE.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "types/unsigned_huge.h"

namespace thresher {

namespace {

/// Nothing if the result does not fit.
using UnsignedOperation = std::optional<UInt128> (*)(UInt128, UInt128);

bool takes_unsigned_huge(const ScalarFunction& call) {
  return std::ranges::any_of(call.arguments,
                             [](const Argument& each) { return each.type.id() == TypeId::UHugeInt; });
}

bool bind_on_doubles(ScalarFunction& call) {
  if (!takes_unsigned_huge(call)) return false;
  for (Argument& argument : call.arguments) {
    if (argument.type.id() == TypeId::UHugeInt) argument = {TypeId::Double};
  }
  return bind_as(call.name, call);
}

Overload unsigned_operator(UnsignedOperation operation) {
  return [operation](ScalarFunction& call) {
    if (!takes_unsigned_huge(call)) return false;
    if (!match_parameters(call, {TypeId::UHugeInt, TypeId::UHugeInt})) return bind_on_doubles(call);
    call.result_type = TypeId::UHugeInt;
    call.can_fail = true;
    call.kernel = row_kernel([operation, name = call.name](Int128 stored_left, Int128 stored_right) {
      const UInt128 left = unsigned_of_stored(stored_left);
      const UInt128 right = unsigned_of_stored(stored_right);
      if (const std::optional<UInt128> result = operation(left, right)) return stored_of_unsigned(*result);
      if (right == 0) fail(ErrorKind::InvalidInput, "Division by zero in {} {} 0", left, name);
      fail(ErrorKind::OutOfRange, "Overflow in {} {} {}: the result does not fit UHUGEINT", left, name,
           right);
    });
    return true;
  };
}

template <typename Function>
Overload of_unsigned_huge(TypeId result, Function function) {
  return [=](ScalarFunction& call) {
    if (call.arguments.size() != 1 || !takes_unsigned_huge(call)) return false;
    take_arguments_as_they_are(call);
    call.result_type = result;
    call.kernel = row_kernel([function](Int128 stored) { return function(unsigned_of_stored(stored)); });
    return true;
  };
}

}  // namespace

void add_unsigned_huge_functions(FunctionTable& table) {
  using Result = std::optional<UInt128>;
  constexpr unsigned kBits = 128;
  table.add({"+", "abs", "@", "trunc"}, of_unsigned_huge(TypeId::UHugeInt, stored_of_unsigned));
  table.add({"~"}, of_unsigned_huge(TypeId::UHugeInt, [](UInt128 n) { return stored_of_unsigned(~n); }));
  table.add({"sign"}, of_unsigned_huge(TypeId::TinyInt, [](UInt128 n) -> int8_t { return n > 0 ? 1 : 0; }));
  table.add({"hex", "to_hex"},
            of_unsigned_huge(TypeId::Varchar, [](UInt128 n) { return fmt::format("{:X}", n); }));
  table.add({"bin", "to_binary"},
            of_unsigned_huge(TypeId::Varchar, [](UInt128 n) { return fmt::format("{:b}", n); }));
  table.add({"+", "add"},
            unsigned_operator([](UInt128 a, UInt128 b) { return a + b >= a ? Result(a + b) : Result(); }));
  table.add({"-", "subtract"},
            unsigned_operator([](UInt128 a, UInt128 b) { return a >= b ? Result(a - b) : Result(); }));
  table.add({"*", "multiply"}, unsigned_operator([](UInt128 a, UInt128 b) {
              return __builtin_mul_overflow(a, b, &a) ? Result() : Result(a);
            }));
  table.add({"//", "divide"},
            unsigned_operator([](UInt128 a, UInt128 b) { return b != 0 ? Result(a / b) : Result(); }));
  table.add({"%", "mod"},
            unsigned_operator([](UInt128 a, UInt128 b) { return b != 0 ? Result(a % b) : Result(); }));
  table.add({"&"}, unsigned_operator([](UInt128 a, UInt128 b) { return Result(a & b); }));
  table.add({"|"}, unsigned_operator([](UInt128 a, UInt128 b) { return Result(a | b); }));
  table.add({"xor"}, unsigned_operator([](UInt128 a, UInt128 b) { return Result(a ^ b); }));
  table.add({">>"}, unsigned_operator([](UInt128 a, UInt128 b) { return Result(b < kBits ? a >> b : 0); }));
  table.add({"<<"}, unsigned_operator([](UInt128 a, UInt128 b) {
              return a == 0 ? Result(0) : b < kBits && a << b >> b == a ? Result(a << b) : Result();
            }));
  table.add({"/", "round", "floor", "ceil", "ceiling"}, bind_on_doubles);
}

}  // namespace thresher
