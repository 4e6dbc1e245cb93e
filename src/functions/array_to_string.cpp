#include <algorithm>

#include "functions/function_table.h"
#include "vector/string_heap.h"
#include "vector/vector.h"

namespace thresher {

namespace {

/// Calls `visit` with the items that are not NULL, and the separator between them.
template <typename Visit>
void for_each_piece(const Vector& items, NestedEntry list, std::string_view separator, Visit visit) {
  std::string_view before;
  for (size_t item = list.row; item < list.row + list.length; ++item) {
    if (items.is_null(item)) continue;
    visit(std::exchange(before, separator));
    visit(items.at<StringView>(item).text());
  }
}

void join_items(std::span<const Vector> arguments, size_t count, Vector& result) {
  auto* out = result.reset<StringView>(TypeId::Varchar, count);
  for (size_t row = 0; row < count; ++row) {
    const Vector& items = arguments[0].children()[0];
    const auto list = arguments[0].at<NestedEntry>(row);
    const std::string_view separator = arguments[1].at<StringView>(row).text();
    size_t size = 0;
    bool has_only_nulls = list.length > 0;
    for_each_piece(items, list, separator, [&](std::string_view piece) {
      size += piece.size();
      has_only_nulls = false;
    });
    if (has_only_nulls) result.set_null(row);
    char* const text = result.heap().allocate(size);
    char* next = text;
    for_each_piece(items, list, separator,
                   [&](std::string_view piece) { next = std::ranges::copy(piece, next).out; });
    out[row] = StringView(text, static_cast<uint32_t>(size));
  }
}

bool bind_array_to_string(ScalarFunction& call) {
  if (call.arguments.size() != 2) return false;
  if (const TypeId list = call.arguments[0].type.id(); list != TypeId::List && list != TypeId::Null)
    return false;
  call.parameter_types = {LogicalType::list(TypeId::Varchar), TypeId::Varchar};
  call.result_type = TypeId::Varchar;
  call.kernel = join_items;
  return true;
}

}  // namespace

void add_array_to_string(FunctionTable& table) { table.add({"array_to_string"}, bind_array_to_string); }

}  // namespace thresher
