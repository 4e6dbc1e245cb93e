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
          add_string_functions, add_like_functions}) {
      add_family(functions);
    }
    return functions;
  }();
  return table;
}

}  // namespace

void FunctionTable::add(Names names, const Overload& overload) {
  for (const std::string_view name : names) overloads_[std::string(name)].push_back(overload);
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

void identity_kernel(std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
  result = arguments[0];
}

std::shared_ptr<const ScalarFunction> bind_scalar_function(std::string_view name,
                                                           std::vector<Argument> arguments) {
  const auto& table = function_table().overloads();
  const auto entry = table.find(name);
  if (entry == table.end()) fail(ErrorKind::Catalog, "There is no function named {}", name);
  auto call = std::make_shared<ScalarFunction>();
  call->name = name;
  call->arguments = std::move(arguments);
  for (const Overload& overload : entry->second) {
    if (overload(*call)) return call;
  }
  std::string types;
  for (const Argument& argument : call->arguments) {
    types += (types.empty() ? "" : ", ") + argument.type.to_string();
  }
  fail(ErrorKind::Binder, "No function matches {}({}): check the arguments, or cast them", name, types);
}

std::vector<std::string_view> scalar_function_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, overloads] : function_table().overloads()) names.emplace_back(name);
  return names;
}

}  // namespace thresher
