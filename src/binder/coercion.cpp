#include "binder/coercion.h"

#include <array>

#include "base/error.h"
#include "expr/fold.h"
#include "functions/cast.h"

namespace thresher {

Argument Operand::argument() const {
  const bool is_constant = expr->kind == ExprKind::Constant;
  return {expr->type, is_constant ? std::optional(expr->value) : std::nullopt, is_literal};
}

ExprPtr convert(const ExprPtr& expr, const LogicalType& type, bool null_on_failure) {
  if (expr->type == type) return expr;
  const ExprPtr cast = make_cast(expr, type, null_on_failure);
  return expr->kind == ExprKind::Constant ? fold_expression(cast) : cast;
}

LogicalType unified_type(std::span<const Operand> operands, std::string_view construct,
                         std::optional<LogicalType> fallback) {
  // The most adaptable operands come last, so that they meet the type that the others have settled on.
  const auto adaptability = [](const Operand& operand) {
    return !operand.is_literal ? 0 : operand.expr->type.is_integer() ? 1 : 2;
  };
  std::optional<Argument> unified;
  for (const int round : {0, 1, 2}) {
    for (const Operand& operand : operands) {
      if (adaptability(operand) != round || operand.expr->type.id() == TypeId::Null) continue;
      if (!unified) {
        unified = operand.argument();
      } else if (const auto type = common_type(*unified, operand.argument())) {
        unified = Argument{*type};
      } else if (fallback) {
        return *fallback;
      } else {
        fail(ErrorKind::Binder, "Cannot mix {} and {} in {}: add an explicit cast", unified->type.to_string(),
             operand.expr->type.to_string(), construct);
      }
    }
  }
  return unified ? unified->type : TypeId::Null;
}

ExprList unify(std::span<const Operand> operands, std::string_view construct) {
  const LogicalType type = unified_type(operands, construct);
  ExprList converted;
  for (const Operand& operand : operands) converted.push_back(convert(operand.expr, type));
  return converted;
}

ExprPtr compare(Comparison comparison, const Operand& left, const Operand& right) {
  std::optional<LogicalType> fallback;
  if (!is_ordering(comparison)) {
    if (left.expr->type.id() == TypeId::Varchar) fallback = right.expr->type;
    if (right.expr->type.id() == TypeId::Varchar) fallback = left.expr->type;
  }
  const LogicalType type = unified_type(std::array{left, right}, "a comparison", fallback);
  return make_compare(comparison, convert(left.expr, type), convert(right.expr, type));
}

}  // namespace thresher
