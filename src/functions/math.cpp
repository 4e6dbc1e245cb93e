// Functions of doubles. Outside its domain each gives NaN or an infinity, as IEEE 754 says.

#include <cmath>
#include <numbers>

#include "functions/function_table.h"
#include "functions/row_kernel.h"

namespace thresher {

void add_math_functions(FunctionTable& table) {
  using enum TypeId;
  using std::numbers::pi;
  const auto unary = [&](FunctionTable::Names names, double (*function)(double)) {
    table.add(names, {Double}, Double, row_kernel([function](double x) { return function(x); }));
  };
  const auto binary = [&](FunctionTable::Names names, double (*function)(double, double)) {
    table.add(names, {Double, Double}, Double,
              row_kernel([function](double x, double y) { return function(x, y); }));
  };
  const auto test = [&](FunctionTable::Names names, bool (*function)(double)) {
    table.add(names, {Double}, Boolean, row_kernel([function](double x) { return function(x); }));
  };

  unary({"sqrt"}, [](double x) { return std::sqrt(x); });
  unary({"cbrt"}, [](double x) { return std::cbrt(x); });
  unary({"exp"}, [](double x) { return std::exp(x); });
  unary({"ln"}, [](double x) { return std::log(x); });
  unary({"log2"}, [](double x) { return std::log2(x); });
  unary({"log", "log10"}, [](double x) { return std::log10(x); });
  binary({"log"}, [](double base, double x) { return std::log10(x) / std::log10(base); });
  binary({"power", "pow", "^", "**"}, [](double x, double y) { return std::pow(x, y); });

  unary({"sin"}, [](double x) { return std::sin(x); });
  unary({"cos"}, [](double x) { return std::cos(x); });
  unary({"tan"}, [](double x) { return std::tan(x); });
  unary({"asin"}, [](double x) { return std::asin(x); });
  unary({"acos"}, [](double x) { return std::acos(x); });
  unary({"atan"}, [](double x) { return std::atan(x); });
  binary({"atan2"}, [](double y, double x) { return std::atan2(y, x); });
  unary({"degrees"}, [](double x) { return x * (180 / pi); });
  unary({"radians"}, [](double x) { return x * (pi / 180); });
  table.add({"pi"}, {}, Double, row_kernel([] { return pi; }));

  test({"isnan"}, [](double x) { return std::isnan(x); });
  test({"isinf"}, [](double x) { return std::isinf(x); });
  test({"isfinite"}, [](double x) { return std::isfinite(x); });
  table.add({"sign"}, {Double}, TinyInt, row_kernel([](double x) {
              return static_cast<int8_t>(x > 0 ? 1 : x < 0 ? -1 : 0);
            }));
}

}  // namespace thresher
