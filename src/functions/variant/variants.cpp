// What can be asked of a VARIANT.

#include <fmt/format.h>

#include "functions/cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/row_kernel.h"
#include "functions/variant/conversion.h"
#include "vector/string_heap.h"

namespace thresher {

namespace {

using Question = Value (*)(std::optional<Variant> value);

bool is_variant_call(const ScalarFunction& call) {
  return !call.arguments.empty() && call.arguments[0].type.id() == TypeId::Variant;
}

std::optional<Variant> item_at(Variant array, int64_t position) {
  if (array.kind() != Variant::Kind::Array) return std::nullopt;
  if (position < 0) position += static_cast<int64_t>(array.size()) + 1;
  for (const Variant::Entry item : array.entries()) {
    if (--position == 0) return item.value;
  }
  return std::nullopt;
}

std::optional<std::string_view> part_bytes(std::optional<Variant> part) {
  return part && part->kind() != Variant::Kind::Null ? std::optional(part->bytes()) : std::nullopt;
}

template <typename Index, typename Find>
ScalarKernel extracting_kernel(Find find) {
  return [find](std::span<const Vector> arguments, size_t count, Vector& result) {
    const ArgumentRows<Index> indices(arguments[1]);
    ResultRows<std::optional<std::string_view>> out(result, count);
    result.keep_strings_of(arguments[0]);
    for (size_t row = 0; row < count; ++row)
      out.set(row, part_bytes(find(Variant(arguments[0].at<StringView>(row).data()), indices[row])));
  };
}

bool bind_variant_extract(ScalarFunction& call) {
  if (!is_variant_call(call) || call.arguments.size() != 2) return false;
  call.result_type = TypeId::Variant;
  const bool takes_item = call.arguments[1].type.is_integer();
  call.kernel = takes_item ? extracting_kernel<int64_t>(item_at)
                           : extracting_kernel<std::string_view>(std::mem_fn(&Variant::member));
  return match_parameters(call, {TypeId::Variant, takes_item ? TypeId::BigInt : TypeId::Varchar});
}

/// Asks of the value itself, of its member with a key, or of each member in a list of keys.
Overload asking_variant(const LogicalType& type, Question question) {
  return [=](ScalarFunction& call) {
    const bool has_list = call.arguments.size() == 2 && call.arguments[1].type.id() == TypeId::List;
    std::vector<LogicalType> parameters{TypeId::Variant};
    if (call.arguments.size() == 2)
      parameters.push_back(has_list ? LogicalType::list(TypeId::Varchar) : TypeId::Varchar);
    call.result_type = has_list ? LogicalType::list(type) : type;
    call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
      std::vector<Value> answers;
      for (size_t row = 0; row < count; ++row) {
        const Variant value(arguments[0].at<StringView>(row).data());
        const auto ask = [&](const Value& key) {
          return (key.is_null() ? Value() : question(value.member(key.as_string()))).with_type(type);
        };
        if (!has_list) {
          answers.push_back(arguments.size() == 1 ? question(value).with_type(type)
                                                  : ask(arguments[1].value_at(row)));
          continue;
        }
        const Value keys = arguments[1].value_at(row);
        std::vector<Value> items;
        for (const Value& key : keys.children()) items.push_back(ask(key));
        answers.push_back(Value::nested(result.type(), std::move(items)));
      }
      result = Vector::of_values(result.type(), answers);
    };
    return match_parameters(call, std::move(parameters));
  };
}

Value keys_of_variant(std::optional<Variant> value) {
  if (!value) return {};
  std::vector<Value> keys;
  for (const Variant::Entry entry : value->entries()) {
    if (value->kind() == Variant::Kind::Object) keys.push_back(Value::string(std::string(entry.key)));
  }
  return Value::nested(LogicalType::list(TypeId::Varchar), std::move(keys));
}

void variant_typeof_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  ResultRows<std::string> out(result, count);
  std::string name;
  for (size_t row = 0; row < count; ++row) {
    const Variant value(arguments[0].is_null(row) ? "" : arguments[0].at<StringView>(row).data());
    name = value.kind_name();
    if (value.kind() == Variant::Kind::Array) {
      name += fmt::format("({})", value.size());
    } else if (value.kind() == Variant::Kind::Object) {
      name += '(';
      for (const char* separator = ""; const Variant::Entry entry : value.entries())
        (name += std::exchange(separator, ", ")) += entry.key;
      name += ')';
    } else if (const LogicalType type = value.type(); type.is_decimal()) {
      name += fmt::format("({}, {})", type.precision(), type.scale());
    }
    out.set(row, name);
  }
}

}  // namespace

void add_variant_functions(FunctionTable& table) {
  table.add({"array_extract", "struct_extract"}, bind_variant_extract);
  table.add({"variant_extract"}, bind_variant_extract)
      .doc("variant, key | position",
           "A member of an object or an item of an array; also `v.key` and `v[position]`.",
           "variant_extract({'a': 1}::VARIANT, 'a')", "1");
  table
      .add({"variant_typeof"},
           [](ScalarFunction& call) {
             call.result_type = TypeId::Varchar;
             call.propagates_nulls = false;
             call.kernel = variant_typeof_kernel;
             return match_parameters(call, {TypeId::Variant});
           })
      .doc("variant", "The type of the value that it holds, in detail.", "variant_typeof([1, 2]::VARIANT)",
           "ARRAY(2)");
  table
      .add({"variant_type"}, asking_variant(TypeId::Varchar,
                                            [](std::optional<Variant> value) {
                                              return value ? Value::string(std::string(value->kind_name()))
                                                           : Value();
                                            }))
      .doc("variant [, key | keys]", "The kind of its value, or of those members.",
           "variant_type(1::VARIANT)", "INT32");
  table.add({"variant_keys"}, asking_variant(LogicalType::list(TypeId::Varchar), keys_of_variant))
      .doc("variant [, key | keys]", "The keys of an object.", "variant_keys({'a': 1}::VARIANT)", "[a]");
  table
      .add({"variant_exists"},
           asking_variant(TypeId::Boolean,
                          [](std::optional<Variant> value) { return Value::boolean(value.has_value()); }))
      .doc("variant, key | keys", "Whether an object has the member.",
           "variant_exists({'a': 1}::VARIANT, 'b')", "false");
  table
      .add({"variant_array_length"},
           asking_variant(TypeId::UBigInt,
                          [](std::optional<Variant> value) {
                            if (!value) return Value();
                            return Value::integer(TypeId::UBigInt,
                                                  value->kind() == Variant::Kind::Array ? value->size() : 0);
                          }))
      .doc("variant [, key | keys]", "The number of items of an array, or else 0.",
           "variant_array_length([1, 2]::VARIANT)", "2");
  table.add({"variant_normalize"}, {TypeId::Variant}, TypeId::Variant, identity_kernel)
      .doc("variant", "The same value: its keys are always sorted.",
           "variant_normalize({'b': 1, 'a': 2}::VARIANT)", "{'a': 2, 'b': 1}");
}

}  // namespace thresher
