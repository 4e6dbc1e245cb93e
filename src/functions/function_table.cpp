#include "functions/function_table.h"

#include <algorithm>

#include "base/error.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "kernels/column_builder.h"
#include "kernels/take.h"
#include "vector/string_view.h"

namespace thresher {
namespace {

/// The given rows of each argument but one.
std::vector<Vector> other_arguments(std::span<const Vector> arguments, size_t omitted, Rows rows) {
  std::vector<Vector> others;
  for (size_t i = 0; i < arguments.size(); ++i) {
    Vector copy;
    if (i != omitted)
      others.push_back(arguments[i].is_constant() ? arguments[i] : gathered(arguments[i], rows, copy));
  }
  return others;
}

}  // namespace

FunctionTable& FunctionTable::add(Names names, const Overload& overload, Sees sees) {
  last_names_.assign(names.begin(), names.end());
  for (const std::string& name : last_names_) overloads_[name].push_back({overload, sees});
  return *this;
}

FunctionTable& FunctionTable::add(Names names, std::initializer_list<TypeId> parameters, TypeId result,
                                  ScalarKernel kernel, Failure failure) {
  return add(names, [types = std::vector<LogicalType>(parameters.begin(), parameters.end()), result,
                     kernel = std::move(kernel), failure](ScalarFunction& call) {
    if (!match_parameters(call, types)) return false;
    call.result_type = result;
    call.kernel = kernel;
    call.can_fail = failure == Failure::Possible;
    return true;
  });
}

void FunctionTable::doc(std::string_view parameters, std::string_view description, std::string_view example,
                        std::string_view result) {
  docs_.push_back({section_, last_names_, std::string(parameters), std::string(description),
                   std::string(example), std::string(result)});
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

Value constant_argument(const ScalarFunction& call, size_t argument, std::string_view noun) {
  const std::optional<Value>& constant = call.arguments[argument].constant;
  Value value = constant ? cast_value(*constant, call.parameter_types[argument]) : Value();
  if (value.is_null())
    fail(ErrorKind::Binder, "The {} of {} must be a constant that is not NULL", noun, call.name);
  return value;
}

bool bind_as(std::string_view name, ScalarFunction& call) {
  const std::string own_name = call.name;
  call = *bind_scalar_function(name, call.arguments);
  call.name = own_name;
  return true;
}

void identity_kernel(std::span<const Vector> arguments, size_t /*count*/, Vector& result) {
  result = arguments[0];
}

ScalarKernel constant_kernel(const Value& value) {
  return [constant = Vector::constant(value)](std::span<const Vector> /*arguments*/, size_t /*count*/,
                                              Vector& result) { result = constant; };
}

void compile_argument(ScalarFunction& call, size_t argument,
                      const std::function<ScalarKernel(std::string_view)>& compile) {
  if (const auto& constant = call.arguments[argument].constant; constant && !constant->is_null()) {
    call.kernel = [argument, kernel = compile(cast_value(*constant, TypeId::Varchar).as_string())](
                      std::span<const Vector> arguments, size_t count, Vector& result) {
      kernel(other_arguments(arguments, argument, Rows::all(count)), count, result);
    };
    return;
  }
  call.can_fail = true;
  call.kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    std::map<std::string_view, std::vector<uint32_t>> rows_by_text;
    for (uint32_t row = 0; row < count; ++row)
      rows_by_text[arguments[argument].at<StringView>(row).text()].push_back(row);
    ColumnBuilder by_text(result.type());
    const Array<uint32_t> places(count);
    for (const auto& [text, rows] : rows_by_text) {
      Vector part(result.type());
      compile(text)(other_arguments(arguments, argument, {rows.data(), rows.size()}), rows.size(), part);
      for (size_t i = 0; i < rows.size(); ++i) places[rows[i]] = static_cast<uint32_t>(by_text.size() + i);
      by_text.append(part, Rows::all(rows.size()));
    }
    take(by_text.finish(), places.data(), count, result);
  };
}

}  // namespace thresher
