#include "binder/python_operators.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "binder/python_operands.h"
#include "syntax/tree.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

/// Dividing an integer by zero gives NULL.
ExprPtr divide_downward(std::string_view symbol, const Operand& left, Operand right) {
  const bool is_quotient = symbol == "//";
  const Operand zero = integer_literal(0);
  if (!left.expr->type.is_integer() || !right.expr->type.is_integer()) {
    // SQL's own `//` is bound for its error, which names the operator if the operands are no numbers.
    if (is_quotient && call_with(symbol, left, right).expr)
      return call_with("floor", call_with("/", left, right)).expr;
  } else if (right.expr->kind != ExprKind::Constant || right.expr->value.is_null() ||
             right.expr->value.as_integer() == 0) {
    right = {make_case(
        {compare(Comparison::Equal, right, zero), make_constant(Value(right.expr->type)), right.expr})};
  }

  // SQL rounds toward zero, which is a step too high where the remainder and the divisor differ in sign.
  const Operand truncated = call_with(symbol, left, right);
  const Operand remainder = call_with("%", left, right);
  if (truncated.expr->type.is_floating())
    return call_with("-", left, call_with("*", right, call_with("floor", call_with("/", left, right)))).expr;
  const ExprPtr is_off =
      make_case({compare(Comparison::Less, right, zero), compare(Comparison::Greater, remainder, zero),
                 compare(Comparison::Less, remainder, zero)});
  const Operand mended =
      is_quotient ? call_with("-", truncated, integer_literal(1)) : call_with("+", truncated, right);
  return make_case({is_off, convert(mended.expr, truncated.expr->type), truncated.expr});
}

/// A negative constant exponent can only mean a fraction.
ExprPtr raise_to_power(const Operand& base, const Operand& exponent) {
  const Expr& power = *exponent.expr;
  const bool is_exact =
      base.expr->type.is_integer() && power.type.is_integer() &&
      (power.kind != ExprKind::Constant || power.value.is_null() || power.value.as_integer() >= 0);
  if (!is_exact) return call_with("power", base, exponent).expr;
  return call_with("python **", Operand{convert(base.expr, TypeId::BigInt)},
                   Operand{convert(exponent.expr, TypeId::BigInt)})
      .expr;
}

bool is_date_or_timestamp(TypeId type) { return type == TypeId::Date || is_timestamp(type); }

/// Null unless it is arithmetic that takes or gives a duration.
ExprPtr calculate_with_durations(std::string_view symbol, const Operand& left, const Operand& right) {
  const std::string name = fmt::format("{}{}", kPythonOperator, symbol);
  const TypeId a = left.expr->type.id();
  const TypeId b = right.expr->type.id();
  const bool are_moments = (is_date_or_timestamp(a) && is_date_or_timestamp(b)) || (is_time(a) && is_time(b));
  if ((a == TypeId::Duration && b == TypeId::Duration && symbol != "*") || (are_moments && symbol == "-")) {
    const ExprList alike = unify(std::array{date_as_timestamp(left), date_as_timestamp(right)}, symbol);
    return call_with(name, Operand{alike[0]}, Operand{alike[1]}).expr;
  }
  const bool is_additive = symbol == "+" || symbol == "-";
  if (is_additive && is_date_or_timestamp(a) && b == TypeId::Duration) {
    const ExprPtr moved = call_with(name, date_as_timestamp(left), right).expr;
    return a == TypeId::Date ? convert(moved, TypeId::Date) : in_zone_of({&left, 1}, moved);
  }
  if (!is_additive && a == TypeId::Duration && right.expr->type.is_numeric())
    return call_with(name, left, right).expr;
  return nullptr;
}

ExprPtr calculate(std::string_view symbol, const Operand& left, const Operand& right) {
  const auto is_text = [](const Operand& operand) {
    return operand.expr->type.id() == TypeId::Varchar || operand.expr->type.id() == TypeId::Enum;
  };
  if (symbol == "+" && is_text(left) && is_text(right)) return call_with("||", left, right).expr;
  if (symbol == "**") return raise_to_power(left, right);
  if (symbol == "//" || symbol == "%") return divide_downward(symbol, left, right);
  ExprPtr result = calculate_with_durations(symbol, left, right);
  if (!result && (symbol == "+" || symbol == "*")) result = calculate_with_durations(symbol, right, left);
  return result ? result : in_zone_of(std::array{left, right}, call_with(symbol, left, right).expr);
}

ExprPtr negate(const Operand& operand) {
  if (operand.expr->type.id() != TypeId::Duration) return call_with("-", operand).expr;
  return call_with("python *", operand, integer_literal(-1)).expr;
}

std::optional<Comparison> ordering_of(std::string_view symbol) {
  if (symbol == "<") return Comparison::Less;
  if (symbol == "<=") return Comparison::LessEqual;
  if (symbol == ">") return Comparison::Greater;
  return symbol == ">=" ? std::optional(Comparison::GreaterEqual) : std::nullopt;
}

/// Text that is no label of the ENUM has no place in its order, and is an error.
ExprPtr compare_in_order(Comparison comparison, const Operand& left, const Operand& right) {
  const LogicalType& a = left.expr->type;
  const LogicalType& b = right.expr->type;
  if (a.id() == TypeId::Enum && b.id() == TypeId::Enum && a.plain() != b.plain())
    fail(ErrorKind::Binder, "Cannot order {} against {}: cast one to the other", a.to_string(),
         b.to_string());
  if (a.id() == TypeId::Enum && b.id() == TypeId::Varchar)
    return compare(comparison, left, {convert(right.expr, a)});
  if (b.id() == TypeId::Enum && a.id() == TypeId::Varchar)
    return compare(comparison, {convert(left.expr, b)}, right);
  return compare(comparison, left, right);
}

ExprPtr combine_bits(std::string_view symbol, std::span<const Operand> operands) {
  if (operands.size() == 1) return call_scalar(symbol, operands);
  const std::string_view name = symbol == "^" ? "xor" : symbol;
  // By halves, so that many operands do not nest deeply.
  const auto half = [&](std::span<const Operand> part) {
    return part.size() == 1 ? part[0] : Operand{combine_bits(symbol, part)};
  };
  const size_t middle = operands.size() / 2;
  return call_with(name, half(operands.first(middle)), half(operands.subspan(middle))).expr;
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
  if (symbol == "-" && operands.size() == 1) return negate(operands[0]);
  const bool is_chain = (symbol == "&" || symbol == "|") && operands.size() > 2;
  if (operands.size() != (symbol == "~" ? 1 : 2) && !is_chain)
    fail(ErrorKind::Binder, "The operator {} cannot have {} operands", symbol, operands.size());
  if (const auto ordering = ordering_of(symbol)) return compare_in_order(*ordering, operands[0], operands[1]);
  if (symbol.find_first_of("&|^~") == std::string_view::npos)
    return calculate(symbol, counting_truths(operands[0]), counting_truths(operands[1]));
  return std::ranges::all_of(operands, [](const Operand& operand) { return operand.expr->type.is_integer(); })
             ? combine_bits(symbol, operands)
             : combine_truths(symbol, operands);
}

}  // namespace thresher
