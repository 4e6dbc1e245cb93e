// greatest and least, which pass over NULLs.

#include "functions/cast.h"
#include "functions/function_table.h"
#include "vector/key_order.h"
#include "vector/physical_dispatch.h"

namespace thresher {
namespace {

template <typename T>
void pick_extremes(std::span<const Vector> arguments, size_t count, bool greatest, Vector& result) {
  T* out = result.reset<T>(result.type(), count);
  for (const Vector& argument : arguments) result.keep_strings_of(argument);
  for (size_t row = 0; row < count; ++row) {
    const T* best = nullptr;
    for (const Vector& argument : arguments) {
      if (argument.is_null(row)) continue;
      const T& value = argument.at<T>(row);
      if (best == nullptr || (greatest ? key_less(*best, value) : key_less(value, *best))) best = &value;
    }
    out[row] = best != nullptr ? *best : T{};
    if (best == nullptr) result.set_null(row);
  }
}

bool bind_extreme(ScalarFunction& call) {
  if (call.arguments.empty()) return false;
  Argument common = call.arguments[0];
  for (const Argument& argument : call.arguments) {
    const auto type = common_type(common, argument);
    if (!type) return false;
    if (*type != common.type || !argument.is_literal)
      common = *type == argument.type ? argument : Argument{*type};
  }
  call.parameter_types.assign(call.arguments.size(), common.type);
  call.result_type = common.type;
  call.propagates_nulls = false;
  call.kernel = [greatest = call.name == "greatest"](std::span<const Vector> arguments, size_t count,
                                                     Vector& result) {
    dispatch_physical(result.type().physical(),
                      [&]<typename T>() { pick_extremes<T>(arguments, count, greatest, result); });
  };
  return true;
}

}  // namespace

void add_extreme_functions(FunctionTable& table) { table.add({"greatest", "least"}, bind_extreme); }

}  // namespace thresher
