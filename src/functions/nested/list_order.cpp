#include <algorithm>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "types/text_cursor.h"

namespace thresher {
namespace {

struct ListOrder {
  bool descending;
  bool nulls_first = false;

  /// Calls `visit(row, item)` with the items of each list in this order.
  template <typename Visit>
  void for_each(const Vector& lists, size_t count, Visit visit) const {
    const Vector& items = lists.children()[0];
    ItemOrder order(items);
    for (size_t row = 0; row < count; ++row) {
      const NestedEntry list = lists.at<NestedEntry>(row);
      const auto visit_nulls = [&] {
        for (uint32_t item = list.row; item < list.row + list.length && items.may_have_nulls(); ++item) {
          if (items.is_null(item)) visit(row, item);
        }
      };
      if (nulls_first) visit_nulls();
      for (const uint32_t item : order.sorted(list, descending)) visit(row, item);
      if (!nulls_first) visit_nulls();
    }
  }
};

/// Whether an argument is `yes`. It must be that or `no`.
bool is_chosen(const ScalarFunction& call, size_t argument, std::string_view yes, std::string_view no) {
  std::string word = constant_argument(call, argument, "order").as_string();
  std::ranges::replace(word, '_', ' ');
  if (!equals_ignoring_case(word, yes) && !equals_ignoring_case(word, no))
    fail(ErrorKind::Binder, "{} takes '{}' or '{}', not '{}'", call.name, no, yes, word);
  return equals_ignoring_case(word, yes);
}

/// The words after the list: the direction unless `is_reversed`, then the place of NULLs.
std::optional<ListOrder> match_order(ScalarFunction& call, bool is_reversed) {
  const auto list = list_argument(call, 0);
  const size_t arity = call.arguments.size();
  const size_t nulls_argument = is_reversed ? 1 : 2;
  if (!list || arity > nulls_argument + 1) return std::nullopt;
  std::vector<LogicalType> parameters(arity, TypeId::Varchar);
  parameters[0] = *list;
  if (!match_parameters(call, std::move(parameters))) return std::nullopt;
  return ListOrder{is_reversed || (arity > 1 && is_chosen(call, 1, "desc", "asc")),
                   arity > nulls_argument && is_chosen(call, nulls_argument, "nulls first", "nulls last")};
}

bool bind_sort(ScalarFunction& call) {
  const auto order = match_order(call, call.name.ends_with("reverse_sort"));
  if (!order) return false;
  call.result_type = call.parameter_types[0];
  call.kernel = [order = *order](std::span<const Vector> arguments, size_t count, Vector& result) {
    ListWriter writer(result, count);
    order.for_each(arguments[0], count, [&](size_t row, uint32_t item) { writer.add(row, item); });
    writer.finish(arguments[0].children()[0]);
  };
  return true;
}

bool bind_grade(ScalarFunction& call) {
  const auto order = match_order(call, false);
  if (!order) return false;
  call.result_type = LogicalType::list(TypeId::BigInt);
  call.kernel = [order = *order](std::span<const Vector> arguments, size_t count, Vector& result) {
    ListBuilder<int64_t> positions(result, count);
    order.for_each(arguments[0], count, [&](size_t row, uint32_t item) {
      positions.add(row, item - arguments[0].at<NestedEntry>(row).row + 1);
    });
    positions.set_items(positions.items());
  };
  return true;
}

}  // namespace

void add_list_order_functions(FunctionTable& table) {
  table.add({"list_sort", "array_sort"}, bind_sort)
      .doc("list [, 'DESC' [, 'NULLS FIRST']]", "The items in order.", "list_sort([3, NULL, 1])",
           "[1, 3, NULL]");
  table.add({"list_reverse_sort", "array_reverse_sort"}, bind_sort)
      .doc("list [, 'NULLS FIRST']", "The items in falling order.", "list_reverse_sort([1, 3, 2])",
           "[3, 2, 1]");
  table.add({"list_grade_up", "array_grade_up", "grade_up"}, bind_grade)
      .doc("list [, 'DESC' [, 'NULLS FIRST']]", "The positions of the items, in the order that sorts them.",
           "list_grade_up([30, 10, 20])", "[2, 3, 1]");
}

}  // namespace thresher
