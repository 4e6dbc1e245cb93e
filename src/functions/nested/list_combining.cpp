// Lists made of the items of others.

#include <algorithm>
#include <array>

#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"

namespace thresher {
namespace {

void concat_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  const std::vector<Vector> parts = with_shared_items(arguments, count);
  ListWriter writer(result, count);
  for (size_t row = 0; row < count; ++row) {
    for (const Vector& lists : parts) writer.add_all(row, lists.at<NestedEntry>(row));
  }
  writer.finish(parts[0].children()[0]);
}

bool bind_concat(ScalarFunction& call) {
  if (!match_lists(call)) return false;
  const bool has_list = std::ranges::any_of(call.arguments, [](auto& each) { return each.type.is_nested(); });
  call.result_type = call.parameter_types[0];
  call.propagates_nulls = call.name == "||" || !has_list;
  call.kernel = concat_kernel;
  return true;
}

/// Makes the result and one argument lists of the type that its items and another argument have in common.
bool match_list_and_item(ScalarFunction& call, size_t list, size_t item) {
  const auto given = list_argument(call, list);
  const auto type = given ? common_type({item_type(*given)}, call.arguments[item]) : std::nullopt;
  if (!type) return false;
  call.parameter_types.resize(call.arguments.size());
  call.result_type = call.parameter_types[list] = LogicalType::list(*type);
  call.parameter_types[item] = *type;
  return true;
}

Overload add_item(size_t list, bool at_front) {
  return [=](ScalarFunction& call) {
    call.propagates_nulls = false;
    call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
      std::array parts{arguments[list], singletons(arguments[1 - list], count)};
      if (at_front) std::ranges::reverse(parts);
      concat_kernel(parts, count, result);
    };
    return call.arguments.size() == 2 && match_list_and_item(call, list, 1 - list);
  };
}

void resize_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  const Vector filler = arguments.size() > 2 ? arguments[2] : Vector::null_constant(item_type(result.type()));
  const std::vector<Vector> parts =
      with_shared_items(std::array{arguments[0], singletons(filler, count)}, count);
  ListWriter writer(result, count);
  for (size_t row = 0; row < count; ++row) {
    if (arguments[0].is_null(row) || arguments[1].is_null(row)) continue;
    const uint64_t length = arguments[1].at<uint64_t>(row);
    NestedEntry kept = parts[0].at<NestedEntry>(row);
    kept.length = static_cast<uint32_t>(std::min<uint64_t>(kept.length, length));
    writer.add_all(row, kept);
    std::ranges::fill(writer.extend(row, length - kept.length), parts[1].at<NestedEntry>(row).row);
  }
  writer.finish(parts[0].children()[0]);
  propagate_nulls(arguments[0], count, result);
}

bool bind_resize(ScalarFunction& call) {
  const auto list = list_argument(call, 0);
  const size_t arity = call.arguments.size();
  if (!list || arity < 2 || arity > 3 || !converts_implicitly(call.arguments[1], TypeId::HugeInt))
    return false;
  call.parameter_types = {*list, TypeId::UBigInt, item_type(*list)};
  call.parameter_types.resize(arity);
  call.result_type = *list;
  call.propagates_nulls = false;
  call.can_fail = true;
  call.kernel = resize_kernel;
  return true;
}

bool bind_repeat(ScalarFunction& call) {
  const auto list = list_argument(call, 0);
  if (!list || !match_parameters(call, {*list, TypeId::BigInt})) return false;
  call.result_type = *list;
  call.can_fail = true;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    ListWriter writer(result, count);
    for (size_t row = 0; row < count; ++row) {
      const NestedEntry items = arguments[0].at<NestedEntry>(row);
      const Int128 length = Int128{std::max<int64_t>(arguments[1].at<int64_t>(row), 0)} * items.length;
      uint32_t next = 0;
      for (uint32_t& item : writer.extend(row, length)) item = items.row + next++ % items.length;
    }
    writer.finish(arguments[0].children()[0]);
  };
  return true;
}

bool bind_flatten(ScalarFunction& call) {
  const auto outer = list_argument(call, 0);
  if (!outer || call.arguments.size() != 1) return false;
  call.result_type = item_type(*outer).id() == TypeId::Null ? *outer : item_type(*outer);
  call.parameter_types = {LogicalType::list(call.result_type)};
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& lists = arguments[0].children()[0];
    ListWriter writer(result, count);
    for (ListItems items = items_of(arguments[0], count); items.next();) {
      for (size_t i = 0; i < items.size(); ++i) {
        if (!lists.is_null(items.rows()[i]))
          writer.add_all(items.places()[i], lists.at<NestedEntry>(items.rows()[i]));
      }
    }
    writer.finish(writer.item_count() > 0 ? lists.children()[0] : Vector());
  };
  return call.result_type.id() == TypeId::List;
}

void zip_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  const std::span<const Field> field_types = item_type(result.type()).children();
  std::vector<Vector> sources;
  for (size_t i = 0; i < field_types.size(); ++i) sources.push_back(nulls_as_empty(arguments[i], count));
  const Vector* truncates = sources.size() < arguments.size() ? &arguments.back() : nullptr;
  Array<uint32_t> lengths(count);
  for (size_t row = 0; row < count; ++row) {
    const auto length_of = [row](const Vector& lists) { return lists.at<NestedEntry>(row).length; };
    const auto [shortest, longest] = std::ranges::minmax_element(sources, {}, length_of);
    const bool is_truncated =
        truncates != nullptr && !truncates->is_null(row) && truncates->at<uint8_t>(row) != 0;
    lengths[row] = length_of(is_truncated ? *shortest : *longest);
  }
  std::vector<Vector> fields;
  Vector padded;
  size_t item_count = 0;
  for (const Vector& lists : sources) {
    padded = Vector(lists.type());
    ListWriter writer(padded, count);
    for (size_t row = 0; row < count; ++row) {
      const NestedEntry list = lists.at<NestedEntry>(row);
      for (uint32_t i = 0; i < lengths[row]; ++i) writer.add(row, i < list.length ? list.row + i : kNoRow);
    }
    writer.finish(lists.children()[0]);
    item_count = writer.item_count();
    fields.push_back(padded.children()[0]);
  }
  Vector tuples(item_type(result.type()));
  make_structs(std::move(fields), item_count, tuples);
  make_lists_like(padded, count, std::move(tuples), result);
}

bool bind_zip(ScalarFunction& call) {
  std::vector<Field> fields;
  while (const auto list = list_argument(call, fields.size())) {
    call.parameter_types.push_back(*list);
    fields.push_back({"", item_type(*list)});
  }
  if (fields.empty()) return false;
  if (call.arguments.back().type.id() == TypeId::Boolean) call.parameter_types.emplace_back(TypeId::Boolean);
  call.result_type = LogicalType::list(LogicalType::structure(std::move(fields)));
  call.propagates_nulls = false;
  call.kernel = zip_kernel;
  return call.parameter_types.size() == call.arguments.size();
}

}  // namespace

void add_list_combining_functions(FunctionTable& table) {
  table.add({"||"}, bind_concat);
  table.add({"+"}, [](ScalarFunction& call) {
    const auto is_list = [](const Argument& each) { return each.type.id() == TypeId::List; };
    return call.arguments.size() == 2 && std::ranges::any_of(call.arguments, is_list) && bind_concat(call);
  });
  table.add({"list_concat", "list_cat", "array_concat", "array_cat", "concat"}, bind_concat)
      .doc("list, ...", "The items of all the lists that are not NULL. `a || b` is NULL if either is.",
           "list_concat([1], NULL, [2, 3])", "[1, 2, 3]");
  table.add({"list_append", "array_append", "array_push_back"}, add_item(0, false))
      .doc("list, value", "The list with one more item at its end.", "list_append([1], 2)", "[1, 2]");
  table.add({"list_prepend", "array_prepend"}, add_item(1, true))
      .doc("value, list", "The list with one more item at its start.", "list_prepend(0, [1])", "[0, 1]");
  table.add({"array_push_front"}, add_item(0, true))
      .doc("list, value", "The list with one more item at its start.", "array_push_front([1], 0)", "[0, 1]");
  table.add({"list_resize", "array_resize"}, bind_resize)
      .doc("list, length [, filler]", "The list cut or padded to a length.", "list_resize([1], 3, 0)",
           "[1, 0, 0]");
  table.add({"repeat"}, bind_repeat)
      .doc("list, count", "The items, so many times.", "repeat([1, 2], 2)", "[1, 2, 1, 2]");
  table.add({"flatten"}, bind_flatten)
      .doc("lists", "The items of a list of lists.", "flatten([[1, 2], NULL, [3]])", "[1, 2, 3]");
  table.add({"list_zip", "array_zip"}, bind_zip)
      .doc("list, ... [, truncate]", "A tuple for each position of the longest list, or of the shortest.",
           "list_zip([1, 2], ['a'])", "[(1, a), (2, NULL)]");
}

}  // namespace thresher
