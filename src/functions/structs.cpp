// Functions of structs and unions.

#include <algorithm>
#include <set>

#include "base/error.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "kernels/take.h"
#include "types/child_names.h"
#include "types/text_cursor.h"
#include "types/value_text.h"

namespace thresher {
namespace {

bool bind_pack(ScalarFunction& call) {
  const bool is_named = call.name == "struct_pack";
  std::vector<Field> fields;
  std::set<std::string> seen;
  for (const Argument& argument : call.arguments) {
    std::string name = argument.name;
    std::ranges::transform(name, name.begin(), ascii_lower);
    if (is_named && name.empty())
      fail(ErrorKind::Binder, "Each field of a struct needs a name, as in struct_pack(a := 1)");
    if (is_named && !seen.insert(name).second)
      fail(ErrorKind::Binder, "A struct cannot have two fields named \"{}\"", argument.name);
    fields.push_back({argument.name, argument.type});
  }
  take_arguments_as_they_are(call);
  call.result_type = LogicalType::structure(std::move(fields));
  call.propagates_nulls = false;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    make_structs({arguments.begin(), arguments.end()}, count, result);
  };
  return true;
}

/// The child that a constant name, or a position from 1, picks.
size_t chosen_child(const LogicalType& type, const Argument& key) {
  const std::string_view noun = type.id() == TypeId::Union ? "member" : "field";
  if (!key.constant || key.constant->is_null())
    fail(ErrorKind::Binder, "A {} of {} must be chosen by a constant", noun, type.to_string());
  if (key.type.is_integer()) {
    const Int128 position = key.constant->as_integer();
    if (position >= 1 && position <= std::ssize(type.children())) return static_cast<size_t>(position - 1);
  } else if (const auto child = find_child(type, key.constant->as_string())) {
    return *child;
  }
  fail(ErrorKind::Binder, "{} has no {} \"{}\"", type.to_string(), noun, value_text(*key.constant));
}

bool bind_extract(ScalarFunction& call) {
  if (call.arguments.size() != 2) return false;
  const LogicalType& type = call.arguments[0].type;
  const Argument& key = call.arguments[1];
  const bool is_union = type.id() == TypeId::Union;
  if (!is_union && (type.id() != TypeId::Struct || call.name == "union_extract")) return false;
  if (key.type.id() != TypeId::Varchar && !key.type.is_integer()) return false;
  const size_t child = chosen_child(type, key);
  take_arguments_as_they_are(call);
  call.result_type = type.children()[child].type;
  call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    const Vector& source = arguments[0];
    const Array<uint32_t> rows = child_rows(source, count);
    for (size_t row = 0; row < count && is_union; ++row)
      rows[row] = source.at<NestedEntry>(row).member == child ? rows[row] : kNoRow;
    pick_child_rows(source.children()[child], rows, result);
  };
  return true;
}

bool bind_union_value(ScalarFunction& call) {
  if (call.arguments.size() != 1 || call.arguments[0].name.empty())
    fail(ErrorKind::Binder, "union_value takes one named argument, as in union_value(tag := 1)");
  take_arguments_as_they_are(call);
  call.result_type = LogicalType::union_of({{call.arguments[0].name, call.arguments[0].type}});
  call.propagates_nulls = false;
  call.kernel = [](std::span<const Vector> arguments, size_t count, Vector& result) {
    make_unions(arguments[0], 0, count, result);
  };
  return true;
}

bool bind_union_tag(ScalarFunction& call) {
  if (call.arguments.size() != 1 || call.arguments[0].type.id() != TypeId::Union) return false;
  std::vector<Value> names;
  for (const Field& member : call.arguments[0].type.children()) names.push_back(Value::string(member.name));
  take_arguments_as_they_are(call);
  call.result_type = TypeId::Varchar;
  call.kernel = [tags = Vector::of_values(TypeId::Varchar, names)](std::span<const Vector> arguments,
                                                                   size_t count, Vector& result) {
    const Array<uint32_t> members(count);
    for (size_t row = 0; row < count; ++row) members[row] = arguments[0].at<NestedEntry>(row).member;
    take(tags, members.data(), count, result);
  };
  return true;
}

}  // namespace

void add_struct_functions(FunctionTable& table) {
  table.add({"struct_pack"}, bind_pack, Sees::Names);
  table.add({"row"}, bind_pack);
  table.add({"struct_extract", "union_extract", "array_extract"}, bind_extract, Sees::Forms);
  table.add({"union_value"}, bind_union_value, Sees::Names);
  table.add({"union_tag"}, bind_union_tag, Sees::Forms);
}

}  // namespace thresher
