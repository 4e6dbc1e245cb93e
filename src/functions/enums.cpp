#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"

namespace thresher {

namespace {

bool has_one_enum(ScalarFunction& call) {
  take_arguments_as_they_are(call);
  return call.arguments.size() == 1 && call.arguments[0].type.id() == TypeId::Enum;
}

/// Of the argument's type, whatever its value.
bool bind_labels(ScalarFunction& call) {
  if (!has_one_enum(call)) return false;
  std::vector<Value> labels;
  for (const std::string& label : call.arguments[0].type.labels()) labels.push_back(Value::string(label));
  const Value value = call.name == "enum_range"   ? Value::nested(LogicalType::list(TypeId::Varchar), labels)
                      : labels.empty()            ? Value(TypeId::Varchar)
                      : call.name == "enum_first" ? labels.front()
                                                  : labels.back();
  call.result_type = value.type();
  call.propagates_nulls = false;
  call.kernel = constant_kernel(value);
  return true;
}

bool bind_code(ScalarFunction& call) {
  if (!has_one_enum(call)) return false;
  const size_t width = call.arguments[0].type.width();
  call.result_type = width == 1 ? TypeId::UTinyInt : width == 2 ? TypeId::USmallInt : TypeId::UInteger;
  call.kernel = [](std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
    result = with_type(arguments[0], result.type());
  };
  return true;
}

}  // namespace

void add_enum_functions(FunctionTable& table) {
  table.add({"enum_code"}, bind_code)
      .doc("enum", "The place of its label, from 0.", "enum_code('high'::ENUM('low', 'high'))", "1");
  table.add({"enum_first"}, bind_labels)
      .doc("enum", "The first label of its type.", "enum_first(NULL::ENUM('low', 'high'))", "low");
  table.add({"enum_last"}, bind_labels)
      .doc("enum", "The last label of its type.", "enum_last(NULL::ENUM('low', 'high'))", "high");
  table.add({"enum_range"}, bind_labels)
      .doc("enum", "All the labels of its type.", "enum_range(NULL::ENUM('low', 'high'))", "[low, high]");
}

}  // namespace thresher
