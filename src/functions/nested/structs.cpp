// Functions of structs and unions.

#include <algorithm>
#include <set>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested_vectors.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"
#include "kernels/validity.h"
#include "types/child_names.h"
#include "types/text_cursor.h"
#include "types/tuple_type.h"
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

/// The fields of the struct arguments, then the named arguments. Only struct_update may name a field again.
bool bind_merge(ScalarFunction& call) {
  struct Source {
    size_t argument;
    std::optional<size_t> field;
  };
  std::vector<Field> fields;
  std::vector<Source> sources;
  std::map<std::string, size_t> places;
  const auto add_field = [&](Field field, Source source) {
    std::string key = field.name;
    std::ranges::transform(key, key.begin(), ascii_lower);
    const size_t place = key.empty() ? fields.size() : places.try_emplace(key, fields.size()).first->second;
    if (place < fields.size() && (call.name != "struct_update" || !sources[place].field))
      fail(ErrorKind::Binder, "A struct cannot have two fields named \"{}\"", field.name);
    fields.resize(std::max(fields.size(), place + 1));
    sources.resize(fields.size());
    fields[place] = std::move(field);
    sources[place] = source;
  };
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    const bool is_struct = i == 0 || call.name == "struct_concat";
    if (is_struct != argument.name.empty() || (is_struct && argument.type.id() != TypeId::Struct))
      return false;
    if (!is_struct) add_field({argument.name, argument.type}, {i});
    for (size_t field = 0; is_struct && field < argument.type.children().size(); ++field)
      add_field(argument.type.children()[field], {i, field});
  }
  if (!places.empty() && places.size() < fields.size())
    fail(ErrorKind::Binder, "{} cannot mix fields with and without names", call.name);
  take_arguments_as_they_are(call);
  call.result_type = LogicalType::structure(std::move(fields));
  call.propagates_nulls = false;
  call.kernel = [sources](std::span<const Vector> arguments, size_t count, Vector& result) {
    std::vector<Vector> values;
    for (const auto& [argument, field] : sources)
      values.push_back(field ? field_of(arguments[argument], *field, count) : arguments[argument]);
    make_structs(std::move(values), count, result);
  };
  return !sources.empty();
}

bool has_one_struct(const ScalarFunction& call) {
  return call.arguments.size() == 1 && call.arguments[0].type.id() == TypeId::Struct;
}

std::vector<Value> child_names(const LogicalType& type) {
  std::vector<Value> names;
  for (const Field& child : type.children()) names.push_back(Value::string(child.name));
  return names;
}

bool bind_keys(ScalarFunction& call) {
  if (!has_one_struct(call) || is_tuple_type(call.arguments[0].type)) return false;
  take_arguments_as_they_are(call);
  call.result_type = LogicalType::list(TypeId::Varchar);
  call.kernel = constant_kernel(Value::nested(call.result_type, child_names(call.arguments[0].type)));
  return true;
}

bool bind_values(ScalarFunction& call) {
  if (!has_one_struct(call)) return false;
  std::vector<Field> fields;
  for (const Field& field : call.arguments[0].type.children()) fields.push_back({"", field.type});
  call.result_type = LogicalType::structure(std::move(fields));
  call.parameter_types = {call.result_type};
  call.kernel = identity_kernel;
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

/// Takes a struct, the name of one of its fields, and a new name for that, or an empty one to drop it.
bool bind_renamed(ScalarFunction& call) {
  if (call.arguments.size() != 3 || !call.arguments[2].constant) return false;
  const LogicalType& type = call.arguments[0].type;
  if (type.id() != TypeId::Struct) fail(ErrorKind::Binder, "{} is not a struct", type.to_string());
  const size_t chosen = chosen_child(type, call.arguments[1]);
  const std::string name = call.arguments[2].constant->as_string();
  if (!name.empty() && find_child(type, name).value_or(chosen) != chosen)
    fail(ErrorKind::Binder, "A struct cannot have two fields named \"{}\"", name);
  std::vector<Field> fields;
  std::vector<size_t> sources;
  for (size_t i = 0; i < type.children().size(); ++i) {
    if (i == chosen && name.empty()) continue;
    fields.push_back(
        {i == chosen ? name : type.children()[i].name, type.children()[sources.emplace_back(i)].type});
  }
  if (fields.empty()) fail(ErrorKind::Binder, "The only field of a struct cannot be dropped");
  take_arguments_as_they_are(call);
  call.result_type = LogicalType::structure(std::move(fields));
  call.kernel = [sources](std::span<const Vector> arguments, size_t count, Vector& result) {
    std::vector<Vector> values;
    for (const size_t field : sources) values.push_back(field_of(arguments[0], field, count));
    make_structs(std::move(values), count, result);
  };
  return true;
}

bool bind_struct_extract(ScalarFunction& call) {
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
    if (is_union && source.is_constant() && source.at<NestedEntry>(0).member != child)
      std::ranges::fill(rows, kNoRow);
    if (is_union && source.is_flat()) {
      run_for_cpu([=, entries = source.values<NestedEntry>(), out = rows.data()] {
        for (size_t row = 0; row < count; ++row) out[row] |= entries[row].member == child ? 0 : kNoRow;
      });
    }
    // The evaluator leaves NULLs in: see `takes_child`.
    for_each_null(source, count, [&](size_t row) { rows[row] = kNoRow; });
    if (source.children().empty()) {
      result = Vector::null_constant(result.type());
    } else {
      share_child_rows(source.children()[child], rows, result);
    }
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
  const std::vector<Value> names = child_names(call.arguments[0].type);
  take_arguments_as_they_are(call);
  call.result_type = TypeId::Varchar;
  call.kernel = [tags = Vector::of_values(TypeId::Varchar, names), id = new_dictionary_id()](
                    std::span<const Vector> arguments, size_t count, Vector& result) {
    const Array<uint32_t> members(count);
    const auto* entries = arguments[0].values<NestedEntry>();
    const uint32_t first = entries[0].member;
    const bool varies = arguments[0].is_flat() && run_for_cpu([=, out = members.data()] {
                          uint32_t difference = 0;
                          for (size_t row = 0; row < count; ++row)
                            difference |= (out[row] = entries[row].member) ^ first;
                          return difference != 0;
                        });
    if (!varies) {
      result = tags.entries(first, 1);
      return result.make_constant();
    }
    result = tags;
    result.make_dictionary(members.data(), members.buffer(), id);
  };
  return true;
}

}  // namespace

void add_struct_functions(FunctionTable& table) {
  table.add({"struct renamed"}, bind_renamed);
  table.add({"struct_pack"}, bind_pack, Sees::Names)
      .doc("name := value, ...", "A struct; also `{'name': value}`.", "struct_pack(a := 1)", "{'a': 1}");
  table.add({"row"}, bind_pack).doc("value, ...", "A tuple; also `(a, b)`.", "row(1, 'x')", "(1, x)");
  table.add({"array_extract"}, bind_struct_extract, Sees::Forms);
  table.add({"struct_extract", "struct_extract_at"}, bind_struct_extract, Sees::Forms)
      .doc("struct, field", "A field, by its name or position; also `struct.field`.",
           "struct_extract({'a': 1, 'b': 2}, 'b')", "2");
  table.add({"struct_insert"}, bind_merge, Sees::Names)
      .doc("struct, name := value, ...", "The struct with more fields.", "struct_insert({'a': 1}, b := 2)",
           "{'a': 1, 'b': 2}");
  table.add({"struct_update"}, bind_merge, Sees::Names)
      .doc("struct, name := value, ...", "The struct with fields replaced or added.",
           "struct_update({'a': 1, 'b': 2}, a := 'x')", "{'a': x, 'b': 2}");
  table.add({"struct_concat"}, bind_merge)
      .doc("struct, ...", "The fields of all the structs.", "struct_concat({'a': 1}, {'b': 2})",
           "{'a': 1, 'b': 2}");
  table.add({"struct_keys"}, bind_keys)
      .doc("struct", "The names of the fields.", "struct_keys({'a': 1})", "[a]");
  table.add({"struct_values"}, bind_values)
      .doc("struct", "The fields as a tuple.", "struct_values({'a': 1, 'b': 'x'})", "(1, x)");
  table.add({"union_value"}, bind_union_value, Sees::Names)
      .doc("name := value", "A union of one member.", "union_value(n := 1)", "1");
  table.add({"union_extract"}, bind_struct_extract, Sees::Forms)
      .doc("union, member", "A member's value, or NULL; also `union.member`.",
           "union_extract(union_value(n := 1), 'n')", "1");
  table.add({"union_tag"}, bind_union_tag, Sees::Forms)
      .doc("union", "The name of the member that it holds.", "union_tag(union_value(n := 1))", "n");
}

}  // namespace thresher
