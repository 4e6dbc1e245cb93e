// Functions of doubles. Outside its domain each gives NaN or an infinity, as IEEE 754 says.

#include <cmath>
#include <numbers>

#include "functions/batch_kernel.h"
#include "functions/families.h"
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
  // These take a few instructions, so a call for each row would be most of their time.
  const auto inlined = [&](FunctionTable::Names names, std::initializer_list<TypeId> parameters,
                           auto function) { table.add(names, parameters, Double, batch_kernel(function)); };
  const auto test = [&](FunctionTable::Names names, auto function) {
    table.add(names, {Double}, Boolean, batch_kernel(function));
  };

  inlined({"sqrt"}, {Double}, [](double x) { return std::sqrt(x); });
  table.doc("x", "The square root.", "sqrt(9)", "3.0");
  unary({"cbrt"}, [](double x) { return std::cbrt(x); });
  table.doc("x", "The cube root.", "cbrt(8)", "2.0");
  unary({"exp"}, [](double x) { return std::exp(x); });
  table.doc("x", "e to the power of `x`.", "exp(0)", "1.0");
  unary({"ln"}, [](double x) { return std::log(x); });
  table.doc("x", "The natural logarithm.", "ln(1)", "0.0");
  unary({"log2"}, [](double x) { return std::log2(x); });
  table.doc("x", "The logarithm to base 2.", "log2(8)", "3.0");
  unary({"log", "log10"}, [](double x) { return std::log10(x); });
  table.doc("x", "The logarithm to base 10.", "log(100)", "2.0");
  binary({"log"}, [](double base, double x) { return std::log10(x) / std::log10(base); });
  table.doc("base, x", "The logarithm to a base.", "log(10, 100)", "2.0");
  binary({"power", "pow", "^", "**"}, [](double x, double y) { return y == 2 ? x * x : std::pow(x, y); });
  table.doc("x, y", "`x` to the power of `y`.", "power(2, 10)", "1024.0");

  unary({"sin"}, [](double x) { return std::sin(x); });
  table.doc("x", "The sine.", "sin(0)", "0.0");
  unary({"cos"}, [](double x) { return std::cos(x); });
  table.doc("x", "The cosine.", "cos(0)", "1.0");
  unary({"tan"}, [](double x) { return std::tan(x); });
  table.doc("x", "The tangent.", "tan(0)", "0.0");
  unary({"asin"}, [](double x) { return std::asin(x); });
  table.doc("x", "The inverse sine.", "degrees(asin(1))", "90.0");
  unary({"acos"}, [](double x) { return std::acos(x); });
  table.doc("x", "The inverse cosine.", "acos(1)", "0.0");
  unary({"atan"}, [](double x) { return std::atan(x); });
  table.doc("x", "The inverse tangent.", "degrees(atan(1))", "45.0");
  binary({"atan2"}, [](double y, double x) { return std::atan2(y, x); });
  table.doc("y, x", "The angle of a point.", "degrees(atan2(1, -1))", "135.0");
  unary({"cot"}, [](double x) { return 1 / std::tan(x); });
  table.doc("x", "The cotangent.", "round(cot(1), 3)", "0.642");
  unary({"sinh"}, [](double x) { return std::sinh(x); });
  table.doc("x", "The hyperbolic sine.", "round(sinh(1), 3)", "1.175");
  unary({"cosh"}, [](double x) { return std::cosh(x); });
  table.doc("x", "The hyperbolic cosine.", "round(cosh(1), 3)", "1.543");
  unary({"tanh"}, [](double x) { return std::tanh(x); });
  table.doc("x", "The hyperbolic tangent.", "round(tanh(1), 3)", "0.762");
  unary({"asinh"}, [](double x) { return std::asinh(x); });
  table.doc("x", "The inverse of `sinh`.", "round(asinh(1), 3)", "0.881");
  unary({"acosh"}, [](double x) { return std::acosh(x); });
  table.doc("x", "The inverse of `cosh`.", "round(acosh(2), 3)", "1.317");
  unary({"atanh"}, [](double x) { return std::atanh(x); });
  table.doc("x", "The inverse of `tanh`.", "round(atanh(0.5), 3)", "0.549");
  unary({"gamma"}, [](double x) { return std::tgamma(x); });
  table.doc("x", "The gamma function.", "gamma(5)", "24.0");
  unary({"lgamma"}, [](double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
  });
  table.doc("x", "The logarithm of its magnitude.", "round(lgamma(5), 3)", "3.178");
  inlined({"even"}, {Double}, [](double x) { return std::copysign(std::ceil(std::abs(x) / 2) * 2, x); });
  table.doc("x", "The next even number away from zero.", "even(2.1)", "4.0");
  inlined({"fdiv"}, {Double, Double}, [](double x, double y) { return std::floor(x / y); });
  table.doc("x, y", "The quotient, rounded down.", "fdiv(-7, 2)", "-4.0");
  inlined({"fmod"}, {Double, Double}, [](double x, double y) { return x - y * std::floor(x / y); });
  table.doc("x, y", "The remainder, with the sign of `y`.", "fmod(-7, 2)", "1.0");
  table.add({"nextafter"}, [](ScalarFunction& call) {
    call.result_type = Float;
    call.kernel = row_kernel([](float x, float y) { return std::nextafter(x, y); });
    return !call.arguments.empty() && call.arguments[0].type.id() == Float &&
           match_parameters(call, {Float, Float});
  });
  binary({"nextafter"}, [](double x, double y) { return std::nextafter(x, y); });
  table.doc("x, y", "The next `FLOAT` or `DOUBLE` after `x` toward `y`.", "nextafter(1::DOUBLE, 2)",
            "1.0000000000000002");
  test({"signbit"}, [](double x) { return std::signbit(x); });
  table.doc("x", "Whether the sign is set, as it is in -0.0.", "signbit(-1)", "true");
  inlined({"degrees"}, {Double}, [](double x) { return x * (180 / pi); });
  table.doc("x", "Radians as degrees.", "degrees(pi())", "180.0");
  inlined({"radians"}, {Double}, [](double x) { return x * (pi / 180); });
  table.doc("x", "Degrees as radians.", "radians(180) = pi()", "true");
  table.add({"pi"}, {}, Double, row_kernel([] { return pi; }));
  table.doc("", "The number π.", "pi()", "3.141592653589793");

  test({"isnan"}, [](double x) { return std::isnan(x); });
  table.doc("x", "Whether it is NaN.", "isnan('nan'::DOUBLE)", "true");
  test({"isinf"}, [](double x) { return std::isinf(x); });
  table.doc("x", "Whether a number or a moment is infinite.", "isinf(DATE 'infinity')", "true");
  test({"isfinite"}, [](double x) { return std::isfinite(x); });
  table.doc("x", "Whether it is neither of those.", "isfinite(1e308)", "true");
  table.add({"sign"}, {Double}, TinyInt, batch_kernel([](double x) {
              return static_cast<int8_t>(x > 0 ? 1 : x < 0 ? -1 : 0);
            }));
  table.doc("x", "-1, 0 or 1.", "sign(-4)", "-1");
}

}  // namespace thresher
