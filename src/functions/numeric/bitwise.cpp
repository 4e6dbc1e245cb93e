#include <functional>

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/numeric_dispatch.h"
#include "functions/row_kernel.h"
#include "types/value_text.h"

namespace thresher {
namespace {

template <typename T>
constexpr T kBits = 8 * T{sizeof(T)};

struct ShiftLeft {
  template <typename T>
  T operator()(T value, T bits) const {
    if (value == 0 && bits >= 0) return 0;
    if (value > 0 && bits >= 0 && bits < kBits<T>) {
      const auto shifted = static_cast<T>(value << bits);
      if (shifted > 0 && shifted >> bits == value) return shifted;
    }
    fail(ErrorKind::OutOfRange, "Overflow in {} << {}: an operand is negative, or the result does not fit",
         value_text(Value::integer(TypeId::HugeInt, value)),
         value_text(Value::integer(TypeId::HugeInt, bits)));
  }
};

struct ShiftRight {
  template <typename T>
  T operator()(T value, T bits) const {
    return bits >= 0 && bits < kBits<T> ? static_cast<T>(value >> bits) : T{0};
  }
};

template <size_t kArity, typename Operation>
bool bind_bitwise(ScalarFunction& call) {
  if (call.arguments.size() != kArity) return false;
  const auto type = operator_type(call.arguments.front(), call.arguments.back());
  if (!type || !type->is_integer()) return false;
  call.parameter_types.assign(kArity, *type);
  call.result_type = *type;
  dispatch_integer(*type, [&]<typename T>() {
    if constexpr (kArity == 1) {
      call.kernel = row_kernel([](T value) { return static_cast<T>(Operation{}(value)); });
    } else {
      call.kernel = row_kernel([](T left, T right) { return static_cast<T>(Operation{}(left, right)); });
    }
  });
  call.can_fail = std::is_same_v<Operation, ShiftLeft>;
  return true;
}

}  // namespace

void add_bitwise_functions(FunctionTable& table) {
  table.add({"&"}, bind_bitwise<2, std::bit_and<>>);
  table.doc("a, b", "Bitwise and.", "6 & 3", "2");
  table.add({"|"}, bind_bitwise<2, std::bit_or<>>);
  table.doc("a, b", "Bitwise or.", "6 | 3", "7");
  table.add({"xor"}, bind_bitwise<2, std::bit_xor<>>);
  table.doc("a, b", "Bitwise exclusive or.", "xor(6, 3)", "5");
  table.add({"~"}, bind_bitwise<1, std::bit_not<>>);
  table.doc("a", "Bitwise not.", "~6", "-7");
  table.add({"<<"}, bind_bitwise<2, ShiftLeft>);
  table.doc("a, bits", "A shift to the left.", "1 << 4", "16");
  table.add({">>"}, bind_bitwise<2, ShiftRight>);
  table.doc("a, bits", "A shift to the right.", "16 >> 2", "4");
}

}  // namespace thresher
