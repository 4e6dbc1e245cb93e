#include "functions/scalar_function.h"

#include <algorithm>

#include "base/error.h"
#include "functions/coercion.h"
#include "functions/function_table.h"

namespace thresher {
namespace {

const FunctionTable& function_table() {
  static const FunctionTable table = [] {
    FunctionTable functions;
    for (const auto add_family :
         {add_arithmetic_functions, add_bitwise_functions, add_math_functions, add_rounding_functions,
          add_extreme_functions, add_temporal_arithmetic_functions, add_date_part_functions,
          add_string_functions, add_like_functions, add_array_to_string, add_list_functions,
          add_struct_functions, add_hash_function}) {
      add_family(functions);
    }
    return functions;
  }();
  return table;
}

}  // namespace

void FunctionTable::add(Names names, const Overload& overload, Sees sees) {
  for (const std::string_view name : names) overloads_[std::string(name)].push_back({overload, sees});
}

void FunctionTable::add(Names names, std::initializer_list<TypeId> parameters, TypeId result,
                        ScalarKernel kernel, Failure failure) {
  add(names, [types = std::vector<LogicalType>(parameters.begin(), parameters.end()), result,
              kernel = std::move(kernel), failure](ScalarFunction& call) {
    if (!match_parameters(call, types)) return false;
    call.result_type = result;
    call.kernel = kernel;
    call.can_fail = failure == Failure::Possible;
    return true;
  });
}

bool match_parameters(ScalarFunction& call, std::vector<LogicalType> parameters) {
  if (!std::ranges::equal(call.arguments, parameters, converts_implicitly)) return false;
  call.parameter_types = std::move(parameters);
  return true;
}

void take_arguments_as_they_are(ScalarFunction& call) {
  call.parameter_types.clear();
  for (const Argument& argument : call.arguments) call.parameter_types.push_back(argument.type);
}

void identity_kernel(std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
  result = arguments[0];
}

std::shared_ptr<const ScalarFunction> bind_scalar_function(std::string_view name,
                                                           std::vector<Argument> arguments) {
  const auto& table = function_table().overloads();
  const auto entry = table.find(name);
  if (entry == table.end()) fail(ErrorKind::Catalog, "There is no function named {}", name);
  std::vector<Argument> plain = arguments;
  for (Argument& argument : plain) argument.type = argument.type.plain();
  const bool has_names = !std::ranges::all_of(arguments, &std::string::empty, &Argument::name);
  for (const auto& [overload, sees] : entry->second) {
    if (has_names && sees != Sees::Names) continue;
    ScalarFunction call{std::string(name), sees == Sees::Forms ? arguments : plain};
    if (!overload(call)) continue;
    call.arguments = std::move(arguments);
    return std::make_shared<ScalarFunction>(std::move(call));
  }
  std::string types;
  for (const Argument& argument : arguments) {
    types += fmt::format("{}{}{}{}", types.empty() ? "" : ", ", argument.name,
                         argument.name.empty() ? "" : " := ", argument.type.to_string());
  }
  fail(ErrorKind::Binder, "No function matches {}({}): check the arguments, or cast them", name, types);
}

std::vector<std::string_view> scalar_function_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, overloads] : function_table().overloads()) names.emplace_back(name);
  return names;
}

}  // namespace thresher
