#include "binder/python_operators.h"

#include <array>

namespace thresher {

ExprPtr call_python_operator(std::string_view symbol, const Operand& left, const Operand& right) {
  const auto apply = [](std::string_view name, const Operand& first, const Operand& second) {
    return Operand{call_scalar(name, std::array{first, second})};
  };
  const auto number = [](int value) {
    return Operand{make_constant(Value::integer(TypeId::Integer, value)), true};
  };
  if (symbol == "+") {
    const bool joins = left.expr->type.id() == TypeId::Varchar && right.expr->type.id() == TypeId::Varchar;
    return apply(joins ? "||" : "+", left, right).expr;
  }
  const Operand truncated = apply(symbol, left, right);
  const bool is_quotient = symbol == "//";
  if (is_quotient && !truncated.expr->type.is_integer()) return call_scalar("floor", std::array{truncated});

  // SQL rounds toward zero, which is a step too high where the remainder and the divisor differ in sign.
  const Operand remainder = apply("%", left, right);
  const ExprPtr is_off = make_case({compare(Comparison::Less, right, number(0)),
                                    compare(Comparison::Greater, remainder, number(0)),
                                    compare(Comparison::Less, remainder, number(0))});
  const Operand mended = is_quotient ? apply("-", truncated, number(1)) : apply("+", truncated, right);
  return make_case({is_off, convert(mended.expr, truncated.expr->type), truncated.expr});
}

}  // namespace thresher
