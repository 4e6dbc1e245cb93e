#include "binder/python_operators.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace thresher {

namespace {

Operand call_binary(std::string_view name, const Operand& left, const Operand& right) {
  return {call_scalar(name, std::array{left, right})};
}

Operand small_literal(int value) { return {make_constant(Value::integer(TypeId::Integer, value)), true}; }

ExprPtr divide_downward(std::string_view symbol, const Operand& left, const Operand& right) {
  const Operand truncated = call_binary(symbol, left, right);
  const bool is_quotient = symbol == "//";
  if (is_quotient && !truncated.expr->type.is_integer()) return call_scalar("floor", std::array{truncated});

  // SQL rounds toward zero, which is a step too high where the remainder and the divisor differ in sign.
  const Operand remainder = call_binary("%", left, right);
  const Operand zero = small_literal(0);
  const ExprPtr is_off =
      make_case({compare(Comparison::Less, right, zero), compare(Comparison::Greater, remainder, zero),
                 compare(Comparison::Less, remainder, zero)});
  const Operand mended =
      is_quotient ? call_binary("-", truncated, small_literal(1)) : call_binary("+", truncated, right);
  return make_case({is_off, convert(mended.expr, truncated.expr->type), truncated.expr});
}

ExprPtr combine_bits(std::string_view symbol, std::span<const Operand> operands) {
  if (operands.size() == 1) return call_scalar(symbol, operands);
  const std::string_view name = symbol == "^" ? "xor" : symbol;
  // By halves, so that many operands do not nest deeply.
  const auto half = [&](std::span<const Operand> part) {
    return part.size() == 1 ? part[0] : Operand{combine_bits(symbol, part)};
  };
  const size_t middle = operands.size() / 2;
  return call_binary(name, half(operands.first(middle)), half(operands.subspan(middle))).expr;
}

ExprPtr combine_truths(std::string_view symbol, std::span<const Operand> operands) {
  ExprList terms;
  for (const Operand& operand : operands) terms.push_back(convert(operand.expr, TypeId::Boolean));
  if (symbol == "~") return make_not(terms[0]);
  if (symbol == "^") return make_compare(Comparison::NotEqual, terms[0], terms[1]);
  return symbol == "&" ? make_and(terms) : make_or(terms);
}

}  // namespace

ExprPtr call_python_operator(std::string_view symbol, std::span<const Operand> operands) {
  const bool is_chain = (symbol == "&" || symbol == "|") && operands.size() > 2;
  if (operands.size() != (symbol == "~" ? 1 : 2) && !is_chain)
    fail(ErrorKind::Binder, "The operator {} cannot have {} operands", symbol, operands.size());
  const auto all_are = [&](auto test) {
    return std::ranges::all_of(operands, [&](const Operand& operand) { return test(operand.expr->type); });
  };
  if (repeats_operands(symbol)) return divide_downward(symbol, operands[0], operands[1]);
  if (symbol == "+")
    return call_scalar(
        all_are([](const LogicalType& type) { return type.id() == TypeId::Varchar; }) ? "||" : "+", operands);
  return all_are([](const LogicalType& type) { return type.is_integer(); })
             ? combine_bits(symbol, operands)
             : combine_truths(symbol, operands);
}

}  // namespace thresher
