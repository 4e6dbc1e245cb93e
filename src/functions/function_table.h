#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "functions/scalar_function.h"

namespace thresher {

/// Completes a call whose name and arguments are set, or returns false if it does not take those arguments.
using Overload = std::function<bool(ScalarFunction& call)>;

enum class Failure : bool { Never, Possible };

/// What an overload is told of its arguments, beyond their plain types and constant values. It is not tried
/// on named arguments unless it sees names.
enum class Sees : uint8_t { Values, Forms, Names };

/// The overloads of each scalar function. The first that fits a call is used, so narrower types go first.
class FunctionTable {
 public:
  using Names = std::initializer_list<std::string_view>;

  struct Entry {
    Overload overload;
    Sees sees;
  };

  void add(Names names, const Overload& overload, Sees sees = Sees::Values);
  /// An overload for arguments that convert implicitly to these parameters.
  void add(Names names, std::initializer_list<TypeId> parameters, TypeId result, ScalarKernel kernel,
           Failure failure = Failure::Never);

  const auto& overloads() const { return overloads_; }

 private:
  std::map<std::string, std::vector<Entry>, std::less<>> overloads_;
};

/// Sets the call's parameter types if each of its arguments converts implicitly.
bool match_parameters(ScalarFunction& call, std::vector<LogicalType> parameters);

/// Makes the type of each argument that of its parameter.
void take_arguments_as_they_are(ScalarFunction& call);

/// Gives its first argument.
void identity_kernel(std::span<const Vector> arguments, size_t count, Vector& result);

// One for each family's file.
void add_arithmetic_functions(FunctionTable& table);
void add_bitwise_functions(FunctionTable& table);
void add_math_functions(FunctionTable& table);
void add_rounding_functions(FunctionTable& table);
void add_extreme_functions(FunctionTable& table);
void add_temporal_arithmetic_functions(FunctionTable& table);
void add_date_part_functions(FunctionTable& table);
void add_string_functions(FunctionTable& table);
void add_like_functions(FunctionTable& table);
void add_list_functions(FunctionTable& table);
void add_struct_functions(FunctionTable& table);
void add_hash_function(FunctionTable& table);
void add_array_to_string(FunctionTable& table);

}  // namespace thresher
