// Looking for items in lists, and lists as sets.

#include <algorithm>

#include "functions/cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"

namespace thresher {
namespace {

bool match_search(ScalarFunction& call) {
  const auto list = call.arguments.size() == 2 ? list_argument(call, 0) : std::nullopt;
  const auto needle = list ? common_type({item_type(*list)}, call.arguments[1]) : std::nullopt;
  if (needle) call.parameter_types = {LogicalType::list(*needle), *needle};
  return needle.has_value();
}

bool bind_contains(ScalarFunction& call) {
  call.propagates_nulls = false;
  call.result_type = TypeId::Boolean;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector lists = nulls_as_empty(arguments[0], count);
    const Array<uint32_t> found = find_items(lists, arguments[1], count);
    auto* out = result.reset<uint8_t>(result.type(), count);
    for (size_t row = 0; row < count; ++row) {
      out[row] = found[row] != kNoRow ? 1 : 0;
      // As with IN, even NULL is not in an empty list.
      if (arguments[1].is_null(row) && lists.at<NestedEntry>(row).length > 0) result.set_null(row);
    }
    propagate_nulls(arguments[0], count, result);
  };
  return match_search(call);
}

bool bind_position(ScalarFunction& call) {
  call.result_type = TypeId::Integer;
  call.propagates_nulls = false;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector lists = nulls_as_empty(arguments[0], count);
    const Array<uint32_t> found = find_items(lists, arguments[1], count);
    auto* positions = result.reset<uint32_t>(result.type(), count);
    for (size_t row = 0; row < count; ++row) {
      positions[row] = found[row] - lists.at<NestedEntry>(row).row + 1;
      if (found[row] == kNoRow) result.set_null(row);
    }
  };
  return match_search(call);
}

/// Calls `visit(row, shared, missing)` with those distinct items of the first list that the second has, and
/// the number that it lacks. Returns the vector that the items are rows of.
template <typename Visit>
Vector intersect(const Vector& first, const Vector& second, size_t count, Visit visit) {
  const std::vector<Vector> lists = with_shared_items(std::array{first, second}, count);
  ItemOrder own(lists[0].children()[0]);
  ItemOrder other(lists[0].children()[0]);
  std::span<const uint32_t> others;
  for (size_t row = 0; row < count; ++row) {
    if (row == 0 || !second.is_constant()) others = other.sorted(lists[1].at<NestedEntry>(row));
    const std::span<uint32_t> items = own.distinct(lists[0].at<NestedEntry>(row));
    const size_t missing = std::ranges::remove_if(items, [&](uint32_t item) {
                             return other.find(others, item) == kNoRow;
                           }).size();
    visit(row, items.first(items.size() - missing), missing);
  }
  return lists[0].children()[0];
}

/// Whether the list at `whole` has all the items of the other, or else any.
Overload has_items(size_t whole, bool needs_all) {
  return [=](ScalarFunction& call) {
    call.result_type = TypeId::Boolean;
    call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
      auto* out = result.reset<uint8_t>(result.type(), count);
      intersect(arguments[1 - whole], arguments[whole], count,
                [=](size_t row, std::span<uint32_t> shared, size_t missing) {
                  out[row] = needs_all ? missing == 0 : !shared.empty();
                });
    };
    return call.arguments.size() == 2 && match_lists(call);
  };
}

bool bind_intersect(ScalarFunction& call) {
  if (call.arguments.size() != 2 || !match_lists(call)) return false;
  call.result_type = call.parameter_types[0];
  call.propagates_nulls = false;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    ListWriter writer(result, count);
    writer.finish(
        intersect(arguments[0], arguments[1], count, [&](size_t row, std::span<uint32_t> shared, size_t) {
          std::ranges::sort(shared);
          writer.add_all(row, shared);
        }));
    propagate_nulls(arguments[0], count, result);
  };
  return true;
}

bool bind_distinct(ScalarFunction& call) {
  if (call.arguments.size() != 1 || !match_lists(call)) return false;
  call.result_type = call.parameter_types[0];
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    ItemOrder order(arguments[0].children()[0]);
    ListWriter writer(result, count);
    for (size_t row = 0; row < count; ++row) {
      const std::span<uint32_t> items = order.distinct(arguments[0].at<NestedEntry>(row));
      std::ranges::sort(items);
      writer.add_all(row, items);
    }
    writer.finish(arguments[0].children()[0]);
  };
  return true;
}

bool bind_unique(ScalarFunction& call) {
  call.result_type = TypeId::UBigInt;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    ItemOrder order(arguments[0].children()[0]);
    auto* out = result.reset<uint64_t>(result.type(), count);
    for (size_t row = 0; row < count; ++row)
      out[row] = order.distinct(arguments[0].at<NestedEntry>(row)).size();
  };
  return call.arguments.size() == 1 && match_lists(call);
}

}  // namespace

void add_list_search_functions(FunctionTable& table) {
  table.add({"list_contains", "list_has", "array_contains", "array_has", "contains"}, bind_contains)
      .doc("list, value", "Whether the list has the value; also `value IN list`.", "list_contains([1, 2], 2)",
           "true");
  table.add({"list_position", "list_indexof", "array_position", "array_indexof"}, bind_position)
      .doc("list, value", "The position of the first such item, or NULL.", "list_position([4, 5, 5], 5)",
           "2");
  table.add({"<@"}, has_items(1, true));
  table.add({"list_has_all", "array_has_all", "@>"}, has_items(0, true))
      .doc("list, items", "Whether the list has each of the items that is not NULL; also `items <@ list`.",
           "list_has_all([1, 2, 3], [3, 1])", "true");
  table.add({"list_has_any", "array_has_any", "&&"}, has_items(0, false))
      .doc("list, items", "Whether the two share an item that is not NULL.", "list_has_any([1, 2], [3])",
           "false");
  table.add({"list_intersect", "array_intersect"}, bind_intersect)
      .doc("list, other", "The distinct items that both have.", "list_intersect([1, 2, 2, 3], [2, 4])",
           "[2]");
  table.add({"list_distinct", "array_distinct"}, bind_distinct)
      .doc("list", "The list without NULLs and repeats.", "list_distinct([7, NULL, 7])", "[7]");
  table.add({"list_unique", "array_unique"}, bind_unique)
      .doc("list", "The number of distinct items that are not NULL.", "list_unique([1, NULL, 1, 2])", "2");
}

}  // namespace thresher
