// Making lists and taking parts of them. Positions count from 1, and negative ones from the end.

#include <algorithm>

#include "base/error.h"
#include "functions/cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/row_kernel.h"
#include "kernels/column_builder.h"

namespace thresher {
namespace {

/// For a function of a list and these other parameters, whose result has the list's type.
bool match_list_and(ScalarFunction& call, std::vector<LogicalType> others) {
  const auto list = list_argument(call, 0);
  if (!list) return false;
  others.insert(others.begin(), *list);
  call.result_type = *list;
  return match_parameters(call, std::move(others));
}

void list_value_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ColumnBuilder by_argument(item_type(result.type()));
  for (const Vector& argument : arguments) by_argument.append(argument, Rows::all(count));
  const auto length = static_cast<uint32_t>(arguments.size());
  const Array<uint32_t> by_row(by_argument.size());
  auto* entries = result.reset<NestedEntry>(result.type(), count);
  for (uint32_t row = 0; row < count; ++row) {
    entries[row] = {row * length, {length}};
    for (uint32_t item = 0; item < length; ++item) by_row[row * length + item] = item * count + row;
  }
  result.set_children({taken(by_argument.finish(), by_row)});
}

bool bind_list_value(ScalarFunction& call) {
  const auto type = common_type(call.arguments);
  if (!type) return false;
  call.parameter_types.assign(call.arguments.size(), *type);
  call.result_type = LogicalType::list(*type);
  call.propagates_nulls = false;
  call.kernel = list_value_kernel;
  return true;
}

bool bind_array_value(ScalarFunction& call) {
  if (call.arguments.empty() || !bind_list_value(call)) return false;
  call.result_type =
      call.result_type.with_refinement({.array_size = static_cast<uint32_t>(call.arguments.size())});
  return true;
}

bool bind_extract(ScalarFunction& call) {
  if (!match_list_and(call, {TypeId::BigInt})) return false;
  call.result_type = item_type(call.result_type);
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const ArgumentRows<NestedEntry> lists(arguments[0]);
    const ArgumentRows<int64_t> positions(arguments[1]);
    const Array<uint32_t> rows(count);
    for (size_t row = 0; row < count; ++row) {
      const uint64_t item = positions[row] < 0 ? positions[row] + lists[row].length : positions[row] - 1;
      rows[row] = item < lists[row].length ? lists[row].row + item : kNoRow;
    }
    share_child_rows(arguments[0].children()[0], rows, result);
  };
  return true;
}

/// For the optimizer: makes lists of a constant length, in which each struct is at the position that its
/// first field gives, if that is not NULL. Other positions are NULL.
bool bind_placing(ScalarFunction& call) {
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& items = arguments[0].children()[0];
    const Vector& positions = items.children()[0];
    ListWriter writer(result, count);
    for (size_t row = 0; row < count; ++row) {
      const std::span<uint32_t> places = writer.extend(row, arguments[1].at<int64_t>(row));
      std::ranges::fill(places, kNoRow);
      const NestedEntry list = arguments[0].at<NestedEntry>(row);
      for (uint32_t item = list.row; item < list.row + list.length; ++item) {
        if (items.is_null(item)) continue;
        const uint32_t fields = items.at<NestedEntry>(item).row;
        const uint64_t place = positions.is_null(fields) ? UINT64_MAX : positions.at<uint64_t>(fields) - 1;
        if (place < places.size()) places[place] = item;
      }
    }
    writer.finish(items);
  };
  if (!match_list_and(call, {TypeId::BigInt})) return false;
  const LogicalType& item = item_type(call.result_type);
  return item.id() == TypeId::Struct && !item.children().empty() &&
         item.children()[0].type.id() == TypeId::BigInt;
}

NestedEntry slice_of(NestedEntry list, int64_t first, int64_t last) {
  const int64_t begin = std::clamp<int64_t>(first < 0 ? first + list.length : first - 1, 0, list.length);
  const int64_t end = std::clamp<int64_t>(last < 0 ? last + list.length + 1 : last, begin, list.length);
  return {static_cast<uint32_t>(list.row + begin), {static_cast<uint32_t>(end - begin)}};
}

/// For a kernel that only narrows the entries.
ScalarKernel sharing_items(ScalarKernel narrow) {
  return [narrow = std::move(narrow)](std::span<const Vector> arguments, size_t count, Vector& result) {
    narrow(arguments, count, result);
    result.share_contents_of(arguments[0]);
  };
}

void add_every(int64_t step, NestedEntry list, size_t row, ListWriter& writer) {
  const Int128 stride = step < 0 ? -Int128{step} : step;
  int64_t item = step < 0 ? int64_t{list.row} + list.length - 1 : list.row;
  for (uint32_t& added : writer.extend(row, (list.length + stride - 1) / stride)) {
    added = static_cast<uint32_t>(item);
    item += std::clamp<int64_t>(step, INT32_MIN, INT32_MAX);
  }
}

void stepping_slice_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ListWriter writer(result, count);
  for (size_t row = 0; row < count; ++row) {
    int64_t first = arguments[1].at<int64_t>(row);
    int64_t last = arguments[2].at<int64_t>(row);
    const int64_t step = arguments[3].at<int64_t>(row);
    if (step == 0) fail(ErrorKind::InvalidInput, "The step of a slice cannot be 0");
    if (step < 0) std::swap(first, last);
    add_every(step, slice_of(arguments[0].at<NestedEntry>(row), first, last), row, writer);
  }
  writer.finish(arguments[0].children()[0]);
}

bool bind_slice(ScalarFunction& call) {
  call.can_fail = call.arguments.size() == 4;
  call.kernel = call.can_fail ? stepping_slice_kernel
                              : sharing_items(row_kernel([](NestedEntry list, int64_t first, int64_t last) {
                                  return slice_of(list, first, last);
                                }));
  return match_list_and(call, std::vector<LogicalType>(call.can_fail ? 3 : 2, TypeId::BigInt));
}

Overload fixed_slice(int64_t first, int64_t last) {
  return [=](ScalarFunction& call) {
    call.kernel = sharing_items(row_kernel([=](NestedEntry list) { return slice_of(list, first, last); }));
    return match_list_and(call, {});
  };
}

bool bind_reverse(ScalarFunction& call) {
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    ListWriter writer(result, count);
    for (size_t row = 0; row < count; ++row) add_every(-1, arguments[0].at<NestedEntry>(row), row, writer);
    writer.finish(arguments[0].children()[0]);
  };
  return match_list_and(call, {});
}

bool bind_length(ScalarFunction& call) {
  const bool has_dimension = call.name == "array_length" && call.arguments.size() == 2;
  if (!match_list_and(call, std::vector<LogicalType>(has_dimension ? 1 : 0, TypeId::BigInt))) return false;
  if (has_dimension && constant_argument(call, 1, "dimension").as_integer() != 1)
    fail(ErrorKind::NotImplemented, "Not supported: array_length of a dimension other than 1");
  call.result_type = TypeId::BigInt;
  call.kernel = row_kernel([](NestedEntry list) { return int64_t{list.length}; });
  return true;
}

/// Takes the items that a second list names by their positions, or marks as true if `by_mask`.
Overload selection(bool by_mask) {
  return [by_mask](ScalarFunction& call) {
    if (call.arguments.size() != 2 || !list_argument(call, 0) || !list_argument(call, 1)) return false;
    call.result_type = *list_argument(call, 0);
    call.parameter_types = {call.result_type, LogicalType::list(by_mask ? TypeId::Boolean : TypeId::BigInt)};
    call.can_fail = true;
    call.kernel = [by_mask](std::span<const Vector> arguments, size_t count, Vector& result) {
      ListWriter writer(result, count);
      const Vector& choices = arguments[1].children()[0];
      for (size_t row = 0; row < count; ++row) {
        const NestedEntry list = arguments[0].at<NestedEntry>(row);
        const NestedEntry chosen = arguments[1].at<NestedEntry>(row);
        for (uint32_t i = 0; i < chosen.length; ++i) {
          if (choices.is_null(chosen.row + i))
            fail(ErrorKind::InvalidInput, "The list that chooses the items cannot hold a NULL");
          if (by_mask && choices.at<uint8_t>(chosen.row + i) == 0) continue;
          const uint64_t item = by_mask ? i : choices.at<uint64_t>(chosen.row + i) - 1;
          writer.add(row, item < list.length ? list.row + item : kNoRow);
        }
      }
      writer.finish(arguments[0].children()[0]);
    };
    return true;
  };
}

}  // namespace

void add_list_functions(FunctionTable& table) {
  table.add({"place by first field"}, bind_placing);
  table.add({"list_value", "list_pack"}, bind_list_value)
      .doc("value, ...", "A list of the values; also `[a, b]`.", "list_value(1, 2)", "[1, 2]");
  table.add({"array_value"}, bind_array_value)
      .doc("value, ...", "An array of the values, whose type has their number.", "typeof(array_value(1, 2))",
           "INTEGER[2]");
  table.add({"list_extract", "list_element", "array_extract"}, bind_extract, Sees::Forms)
      .doc("list, position", "The item at a position, from 1 or back from -1; also `list[position]`.",
           "list_extract([4, 5, 6], -1)", "6");
  table.add({"list_slice", "array_slice"}, bind_slice)
      .doc("list, first, last [, step]", "The items from `first` to `last`; also `list[first:last:step]`.",
           "list_slice([1, 2, 3, 4, 5], 5, 1, -2)", "[5, 3, 1]");
  table.add({"array_pop_front"}, fixed_slice(2, -1))
      .doc("list", "The list without its first item.", "array_pop_front([1, 2, 3])", "[2, 3]");
  table.add({"array_pop_back"}, fixed_slice(1, -2))
      .doc("list", "The list without its last item.", "array_pop_back([1, 2, 3])", "[1, 2]");
  table.add({"list_reverse", "array_reverse"}, bind_reverse)
      .doc("list", "The items backwards.", "list_reverse([1, 2, 3])", "[3, 2, 1]");
  table.add({"len", "length", "array_length"}, bind_length)
      .doc("list", "The number of items.", "len([1, NULL])", "2");
  table.add({"list_select", "array_select"}, selection(false))
      .doc("list, positions", "The items at those positions.", "list_select(['a', 'b'], [2, 2, 1])",
           "[b, b, a]");
  table.add({"list_where", "array_where"}, selection(true))
      .doc("list, mask", "The items for which a list of booleans has true.",
           "list_where([1, 2], [false, true])", "[2]");
}

}  // namespace thresher
