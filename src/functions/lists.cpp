// Functions of lists and maps. Positions count from 1, and negative ones from the end.

#include <algorithm>
#include <array>

#include "base/error.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "functions/row_kernel.h"
#include "kernels/column_builder.h"
#include "kernels/compare.h"
#include "kernels/nested_rows.h"
#include "kernels/take.h"

namespace thresher {
namespace {

constexpr size_t kKey = 0;
constexpr size_t kValue = 1;

LogicalType item_type(const LogicalType& list) { return list.children()[0].type; }
LogicalType part_type(const LogicalType& map, size_t part) { return item_type(map).children()[part].type; }

/// The type of an argument that is a list or a map, as `kind` asks. A bare NULL is one of NULLs.
std::optional<LogicalType> collection_type(const ScalarFunction& call, size_t argument, TypeId kind,
                                           size_t argument_count) {
  if (call.arguments.size() != argument_count) return std::nullopt;
  const LogicalType& type = call.arguments[argument].type;
  if (type.id() == TypeId::Null)
    return kind == TypeId::List ? LogicalType::list(type) : LogicalType::map(type, type);
  return type.id() == kind ? std::optional(type) : std::nullopt;
}

ListItems items_of(const Vector& lists, size_t count) {
  return {lists.values<NestedEntry>(), lists.indices(), count};
}

void append_items(const Vector& lists, size_t count, ColumnBuilder& builder) {
  for (ListItems items = items_of(lists, count); items.next();)
    builder.append(lists.children()[0], items.rows(), items.size());
}

/// The rows of the keys and the values that some items of a map refer to.
Array<uint32_t> pair_rows(const Vector& maps, const ListItems& items) {
  Array<uint32_t> rows(items.size());
  for (size_t i = 0; i < rows.size(); ++i) rows[i] = maps.children()[0].at<NestedEntry>(items.rows()[i]).row;
  return rows;
}

/// For each row, the child row of the first item, or key, that is the same as the needle; or `kNoRow`.
Array<uint32_t> find_first(const Vector& collections, const Vector& needles, size_t count) {
  const bool is_map = collections.type().id() == TypeId::Map;
  Array<uint32_t> found(count, kNoRow);
  Array<uint8_t> same;
  for (ListItems items = items_of(collections, count); items.next();) {
    const Vector& child = collections.children()[0];
    const Array<uint32_t> key_rows = is_map ? pair_rows(collections, items) : Array<uint32_t>();
    const uint32_t* rows = is_map ? key_rows.data() : items.rows();
    same.assign(items.size(), 1);
    match_keys(is_map ? child.children()[kKey] : child, rows, needles, items.places(), items.size(),
               same.data());
    for (size_t i = 0; i < items.size(); ++i) {
      if (same[i] != 0 && found[items.places()[i]] == kNoRow) found[items.places()[i]] = rows[i];
    }
  }
  return found;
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
  Vector items;
  take(by_argument.finish(), by_row.data(), by_row.size(), items);
  result.set_children({std::move(items)});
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

bool bind_list_extract(ScalarFunction& call) {
  const auto list = collection_type(call, 0, TypeId::List, 2);
  if (!list || !match_parameters(call, {*list, TypeId::BigInt})) return false;
  call.result_type = item_type(*list);
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const ArgumentRows<NestedEntry> lists(arguments[0]);
    const ArgumentRows<int64_t> positions(arguments[1]);
    const Array<uint32_t> rows(count);
    for (size_t row = 0; row < count; ++row) {
      const uint64_t item = positions[row] < 0 ? positions[row] + lists[row].length : positions[row] - 1;
      rows[row] = item < lists[row].length ? lists[row].row + item : kNoRow;
    }
    pick_child_rows(arguments[0].children()[0], rows, result);
  };
  return true;
}

bool bind_list_slice(ScalarFunction& call) {
  const auto type = collection_type(call, 0, TypeId::List, 3);
  if (!type || !match_parameters(call, {*type, TypeId::BigInt, TypeId::BigInt})) return false;
  call.result_type = *type;
  const ScalarKernel slice_entries = row_kernel([](NestedEntry list, int64_t first, int64_t last) {
    const int64_t begin = std::clamp<int64_t>(first < 0 ? first + list.length : first - 1, 0, list.length);
    const int64_t end = std::clamp<int64_t>(last < 0 ? last + list.length + 1 : last, begin, list.length);
    return NestedEntry{static_cast<uint32_t>(list.row + begin), {static_cast<uint32_t>(end - begin)}};
  });
  call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    slice_entries(arguments, count, result);
    result.share_contents_of(arguments[0]);
  };
  return true;
}

void concat_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ColumnBuilder by_argument(item_type(result.type()));
  std::array<uint32_t, 2> next{};
  for (size_t side = 0; side < next.size(); ++side) {
    next[side] = static_cast<uint32_t>(by_argument.size());
    append_items(arguments[side], count, by_argument);
  }
  const Array<uint32_t> by_row(by_argument.size());
  auto* entries = result.reset<NestedEntry>(result.type(), count);
  for (uint32_t row = 0, item = 0; row < count; ++row) {
    const uint32_t first = item;
    for (size_t side = 0; side < next.size(); ++side) {
      for (uint32_t left = arguments[side].at<NestedEntry>(row).length; left > 0; --left)
        by_row[item++] = next[side]++;
    }
    entries[row] = {first, {item - first}};
  }
  Vector items;
  take(by_argument.finish(), by_row.data(), by_row.size(), items);
  result.set_children({std::move(items)});
}

bool bind_list_concat(ScalarFunction& call) {
  const auto type = common_type(call.arguments);
  if (!type || type->id() != TypeId::List) return false;
  call.parameter_types.assign(2, *type);
  call.result_type = *type;
  call.kernel = concat_kernel;
  return true;
}

template <TypeId kKind, typename Length>
bool bind_length(ScalarFunction& call) {
  const auto type = collection_type(call, 0, kKind, 1);
  if (!type) return false;
  call.parameter_types = {*type};
  call.result_type = std::is_signed_v<Length> ? TypeId::BigInt : TypeId::UBigInt;
  call.kernel = row_kernel([](NestedEntry list) { return Length{list.length}; });
  return true;
}

/// Makes the items or the keys of the first argument, and the second argument, one type.
bool match_search(ScalarFunction& call, TypeId kind) {
  const auto type = collection_type(call, 0, kind, 2);
  if (!type) return false;
  const bool is_map = kind == TypeId::Map;
  const auto needle = common_type({is_map ? part_type(*type, kKey) : item_type(*type)}, call.arguments[1]);
  if (!needle) return false;
  call.parameter_types = {
      is_map ? LogicalType::map(*needle, part_type(*type, kValue)) : LogicalType::list(*needle), *needle};
  return true;
}

template <TypeId kKind>
bool bind_contains(ScalarFunction& call) {
  if (!match_search(call, kKind)) return false;
  call.result_type = TypeId::Boolean;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    std::ranges::transform(find_first(arguments[0], arguments[1], count),
                           result.reset<uint8_t>(result.type(), count),
                           [](uint32_t row) { return row != kNoRow; });
  };
  return true;
}

void map_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  for (size_t row = 0; row < count; ++row) {
    const uint32_t keys = arguments[kKey].at<NestedEntry>(row).length;
    const uint32_t values = arguments[kValue].at<NestedEntry>(row).length;
    if (keys != values)
      fail(ErrorKind::InvalidInput, "A map needs as many keys as values, not {} and {}", keys, values);
  }
  std::vector<Vector> parts;
  for (const size_t part : {kKey, kValue}) {
    ColumnBuilder builder(part_type(result.type(), part));
    append_items(arguments[part], count, builder);
    parts.push_back(builder.finish());
  }
  Vector pairs(item_type(result.type()));
  const size_t pair_count = parts[kKey].entry_count();
  make_structs(std::move(parts), pair_count, pairs);
  make_lists_like(arguments[kKey], count, std::move(pairs), result);
  check_map_keys(result, count, false);
}

bool bind_map(ScalarFunction& call) {
  if (call.arguments.empty()) {
    call.result_type = LogicalType::map(TypeId::Null, TypeId::Null);
    call.kernel = [](std::span<const Vector> /*arguments*/, size_t /*count*/, Vector& result) {
      result = Vector::constant(Value::nested(result.type(), {}));
    };
    return true;
  }
  const auto keys = collection_type(call, kKey, TypeId::List, 2);
  const auto values = collection_type(call, kValue, TypeId::List, 2);
  if (!keys || !values) return false;
  call.parameter_types = {*keys, *values};
  call.result_type = LogicalType::map(item_type(*keys), item_type(*values));
  call.kernel = map_kernel;
  call.can_fail = true;
  return true;
}

bool bind_map_value(ScalarFunction& call) {
  if (!match_search(call, TypeId::Map)) return false;
  call.result_type = part_type(call.parameter_types[0], kValue);
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Array<uint32_t> rows = find_first(arguments[0], arguments[1], count);
    pick_child_rows(arguments[0].children()[0].children()[kValue], rows, result);
  };
  return true;
}

template <size_t kPart>
bool bind_map_part(ScalarFunction& call) {
  const auto type = collection_type(call, 0, TypeId::Map, 1);
  if (!type) return false;
  call.parameter_types = {*type};
  call.result_type = LogicalType::list(part_type(*type, kPart));
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& maps = arguments[0];
    ColumnBuilder parts(item_type(result.type()));
    for (ListItems items = items_of(maps, count); items.next();)
      parts.append(maps.children()[0].children()[kPart], pair_rows(maps, items).data(), items.size());
    make_lists_like(maps, count, parts.finish(), result);
  };
  return true;
}

}  // namespace

void add_list_functions(FunctionTable& table) {
  table.add({"list_value"}, bind_list_value);
  table.add({"list_extract", "array_extract"}, bind_list_extract, Sees::Forms);
  table.add({"list_slice", "array_slice"}, bind_list_slice);
  table.add({"||"}, bind_list_concat);
  table.add({"len", "length", "array_length"}, bind_length<TypeId::List, int64_t>);
  table.add({"list_contains", "array_contains", "contains"}, bind_contains<TypeId::List>);

  table.add({"map"}, bind_map);
  table.add({"map_extract_value", "array_extract"}, bind_map_value, Sees::Forms);
  table.add({"map_contains", "contains"}, bind_contains<TypeId::Map>);
  table.add({"map_keys"}, bind_map_part<kKey>);
  table.add({"map_values"}, bind_map_part<kValue>);
  table.add({"cardinality"}, bind_length<TypeId::Map, uint64_t>);
}

}  // namespace thresher
