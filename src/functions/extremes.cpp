// greatest and least, which pass over NULLs.

#include "functions/cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "kernels/column_builder.h"
#include "kernels/compare.h"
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

void pick_nested_extremes(std::span<const Vector> arguments, size_t count, bool greatest, Vector& result) {
  ColumnBuilder builder(result.type());
  for (const Vector& argument : arguments) builder.append(argument, Rows::all(count));
  const Vector all = builder.finish();
  const EntryComparator compare = entry_comparator(PhysicalType::Nested);
  Array<uint32_t> best(count, kNoRow);
  for (uint32_t entry = 0; entry < all.entry_count(); ++entry) {
    uint32_t& held = best[entry % count];
    if (!all.is_null(entry) && (held == kNoRow || compare(all, entry, all, held) * (greatest ? 1 : -1) > 0))
      held = entry;
  }
  pick_child_rows(all, best, result);
}

bool bind_extreme(ScalarFunction& call) {
  if (call.arguments.empty()) return false;
  const auto type = common_type(call.arguments);
  if (!type) return false;
  call.parameter_types.assign(call.arguments.size(), *type);
  call.result_type = *type;
  call.propagates_nulls = false;
  call.kernel = [greatest = call.name == "greatest"](std::span<const Vector> arguments, size_t count,
                                                     Vector& result) {
    if (result.type().is_nested()) return pick_nested_extremes(arguments, count, greatest, result);
    dispatch_physical(result.type().physical(),
                      [&]<typename T>() { pick_extremes<T>(arguments, count, greatest, result); });
  };
  return true;
}

}  // namespace

void add_extreme_functions(FunctionTable& table) {
  table.add({"greatest"}, bind_extreme)
      .doc("value, ...", "The greatest of the values that are not NULL.", "greatest(1, NULL, 3)", "3");
  table.add({"least"}, bind_extreme).doc("value, ...", "The least of them.", "least(1, NULL, 3)", "1");
}

}  // namespace thresher
