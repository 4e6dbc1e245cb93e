// Casts between nested types, and to unions. A child is converted only where a row refers to it.

#include <algorithm>

#include "base/error.h"
#include "functions/cast/child_cast.h"
#include "functions/coercion.h"
#include "functions/nested/list_rows.h"
#include "functions/nested_vectors.h"
#include "kernels/column_builder.h"
#include "kernels/nested_rows.h"
#include "kernels/select.h"
#include "kernels/take.h"
#include "types/child_names.h"
#include "types/tuple_type.h"

namespace thresher {
namespace {

[[noreturn]] void fail_to_cast(const LogicalType& from, const LogicalType& to, std::string_view reason) {
  fail(ErrorKind::Conversion, "There is no cast from {} to {}: {}", from.to_string(), to.to_string(), reason);
}

Cast list_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  const LogicalType& from_item = from.children()[0].type;
  const LogicalType& to_item = to.children()[0].type;
  const ChildCast cast(from_item, to_item, failure);
  const bool changes_keys =
      to.id() == TypeId::Map && from_item.children()[0].type.plain() != to_item.children()[0].type.plain();
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& lists = arguments[0];
    ColumnBuilder converted(to_item);
    for (ListItems items(lists.values<NestedEntry>(), lists.indices(), count); items.next();) {
      converted.append(cast(lists.children()[0], items.rows(), items.size()), Rows::all(items.size()));
    }
    make_lists_like(lists, count, converted.finish(), result);
    if (changes_keys) check_map_keys(result, count, failure.gives_null);
  };
  return {kernel, cast.can_fail() || changes_keys};
}

/// Fields are matched by name, and by position if one side has no names. A field without a source is NULL.
Cast struct_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  struct Source {
    size_t field;
    ChildCast cast;
  };
  const bool by_position = is_tuple_type(from) || is_tuple_type(to) ||
                           std::ranges::equal(from.children(), to.children(), {}, &Field::name, &Field::name);
  if (by_position && from.children().size() != to.children().size())
    fail_to_cast(from, to, "the numbers of fields differ");
  std::vector<std::optional<Source>> sources;
  bool can_fail = false;
  for (const auto& [name, type] : to.children()) {
    const std::optional<size_t> field = by_position ? sources.size() : find_child(from, name);
    std::optional<Source>& source = sources.emplace_back();
    if (field)
      can_fail |=
          source.emplace(Source{*field, {from.children()[*field].type, type, failure}}).cast.can_fail();
  }
  if (std::ranges::none_of(sources, &std::optional<Source>::has_value))
    fail_to_cast(from, to, "they have no field name in common");
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Array<uint32_t> rows = child_rows(arguments[0], count);
    std::vector<Vector> fields;
    fields.reserve(sources.size());
    for (const std::optional<Source>& source : sources) {
      fields.push_back(source ? source->cast(arguments[0].children()[source->field], rows.data(), count)
                              : Vector::null_constant(to.children()[fields.size()].type));
    }
    make_structs(std::move(fields), count, result);
  };
  return {kernel, can_fail};
}

/// The names of the fields become the keys.
Cast struct_to_map(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  const LogicalType entry = to.children()[0].type;
  const LogicalType named = LogicalType::map(TypeId::Varchar, entry.children()[1].type);
  std::vector<Value> names;
  std::vector<ChildCast> casts;
  for (const auto& [name, type] : from.children()) {
    names.push_back(Value::string(name));
    casts.emplace_back(type, entry.children()[1].type, failure);
  }
  const auto kernel = [=, keys = Vector::of_values(TypeId::Varchar, names)](std::span<const Vector> arguments,
                                                                            size_t count, Vector& result) {
    const Array<uint32_t> rows = child_rows(arguments[0], count);
    ColumnBuilder by_field(entry.children()[1].type);
    for (size_t field = 0; field < casts.size(); ++field)
      by_field.append(casts[field](arguments[0].children()[field], rows.data(), count), Rows::all(count));
    ListWriter maps(result, count);
    Array<uint32_t> key_rows;
    Array<uint32_t> value_rows;
    for (uint32_t row = 0; row < count; ++row) {
      maps.extend(row, casts.size());
      for (uint32_t field = 0; field < casts.size(); ++field) {
        key_rows.push_back(field);
        value_rows.push_back(field * count + row);
      }
    }
    Vector entries(item_type(named));
    make_structs({taken(keys, key_rows), taken(by_field.finish(), value_rows)}, key_rows.size(), entries);
    maps.set_items(std::move(entries));
  };
  return chain_casts({kernel, std::ranges::any_of(casts, &ChildCast::can_fail)}, named, {named, to, failure});
}

/// Each member goes to the one with its name.
Cast union_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  const bool same_names = std::ranges::equal(from.children(), to.children(), {}, &Field::name, &Field::name);
  std::vector<uint32_t> targets;
  std::vector<ChildCast> casts;
  for (const auto& [name, type] : from.children()) {
    const std::optional<size_t> target = same_names ? targets.size() : find_child(to, name);
    if (!target || std::ranges::count(targets, *target) > 0)
      fail_to_cast(from, to, fmt::format("it has no member for \"{}\"", name));
    targets.push_back(static_cast<uint32_t>(*target));
    casts.emplace_back(type, to.children()[*target].type, failure);
  }
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& source = arguments[0];
    auto* entries = result.reset<NestedEntry>(to, count);
    std::vector<Vector> members;
    for (const Field& member : to.children()) members.push_back(Vector::of_values(member.type, {}));
    MemberGroups(source.values<NestedEntry>(), source.indices(), count, casts.size())
        .for_each([&](size_t member, const uint32_t* places, const uint32_t* rows, size_t size) {
          const Vector& converted = members[targets[member]] =
              casts[member](source.children()[member], rows, size);
          for (uint32_t i = 0; i < size; ++i) {
            entries[places[i]] = {i, {targets[member]}};
            if (converted.is_null(i)) result.set_null(places[i]);
          }
        });
    result.set_children(std::move(members));
  };
  return {kernel, std::ranges::any_of(casts, &ChildCast::can_fail)};
}

Cast member_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  const std::vector<size_t> candidates = closest_members(from, to);
  if (candidates.size() != 1) {
    fail_to_cast(from, to,
                 candidates.empty() ? "no member takes that type"
                                    : "several members take that type, so choose one with union_value");
  }
  const size_t member = candidates[0];
  if (from == to.children()[member].type) {
    return {.kernel = [member](std::span<const Vector> arguments, size_t count,
                               Vector& result) { make_unions(arguments[0], member, count, result); },
            .takes_nulls = true};
  }
  const ChildCast cast(from, to.children()[member].type, failure);
  return {[=](std::span<const Vector> arguments, size_t count, Vector& result) {
            make_unions(cast(arguments[0], identity_indices(), count), member, count, result);
          },
          cast.can_fail()};
}

}  // namespace

std::optional<Cast> bind_nested_cast(const LogicalType& from, const LogicalType& to, CastFailure failure) {
  if (from.id() == TypeId::Struct && to.id() == TypeId::Map && !is_tuple_type(from))
    return struct_to_map(from, to, failure);
  if (from.id() != to.id() && to.id() == TypeId::Union && failure.gives_null &&
      closest_members(from, to).size() != 1)
    return std::nullopt;
  if (from.id() != to.id())
    return to.id() == TypeId::Union ? std::optional(member_cast(from, to, failure)) : std::nullopt;
  switch (to.id()) {
    case TypeId::List:
    case TypeId::Map: return list_cast(from, to, failure);
    case TypeId::Struct: return struct_cast(from, to, failure);
    case TypeId::Union: return union_cast(from, to, failure);
    default: return std::nullopt;
  }
}

}  // namespace thresher
