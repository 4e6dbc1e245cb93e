#include "binder/coercion.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "binder/collations.h"
#include "expr/fold.h"
#include "functions/cast.h"
#include "functions/comparison_key.h"

namespace thresher {
namespace {

bool is_constant(const Operand& operand) { return operand.expr->kind == ExprKind::Constant; }

bool has_text(const LogicalType& type) {
  return type.id() == TypeId::Varchar || std::ranges::any_of(type.children(), has_text, &Field::type);
}

/// `type`, with each VARCHAR in it replaced by what `model` has in that place.
LogicalType with_text_as_in(const LogicalType& model, const LogicalType& type) {
  if (type.id() == TypeId::Varchar && model.id() != TypeId::Null) return model;
  if (!type.is_nested() || type.id() != model.id() || type.id() == TypeId::Union ||
      type.children().size() != model.children().size()) {
    return type;
  }
  std::vector<Field> children(type.children().begin(), type.children().end());
  for (size_t i = 0; i < children.size(); ++i) {
    const auto namesake = std::ranges::find(model.children(), children[i].name, &Field::name);
    const bool by_place = children[i].name.empty() || namesake == model.children().end();
    children[i].type = with_text_as_in((by_place ? model.children()[i] : *namesake).type, children[i].type);
  }
  return type.with_children(std::move(children));
}

/// The strings in a nested constant adapt as a string literal does: `(day, id) > ('2024-01-31', 7)`.
std::optional<LogicalType> common_type_with(const Argument& unified, const Operand& operand) {
  const LogicalType& type = operand.expr->type;
  if (const auto common = common_type(unified, operand.argument())) return common;
  if (!type.is_nested() || !is_constant(operand)) return std::nullopt;
  return common_type(unified, Argument{with_text_as_in(unified.type, type)});
}

}  // namespace

Argument Operand::argument() const {
  return {expr->type, is_constant(*this) ? std::optional(expr->value) : std::nullopt, is_literal, name};
}

ExprPtr convert(const ExprPtr& expr, const LogicalType& type, bool null_on_failure) {
  if (expr->type == type) return expr;
  const ExprPtr cast = make_cast(expr, type, null_on_failure);
  return expr->kind == ExprKind::Constant ? fold_expression(cast) : cast;
}

ExprPtr call_scalar(std::string_view name, std::span<const Operand> operands) {
  if (ExprPtr call = call_by_keys(name, operands)) return call;
  std::vector<Argument> arguments;
  ExprList children;
  for (const Operand& operand : operands) {
    arguments.push_back(operand.argument());
    children.push_back(operand.expr);
  }
  const ExprPtr call = make_call(bind_scalar_function(name, std::move(arguments)), std::move(children));
  return std::ranges::all_of(operands, is_constant) ? fold_expression(call) : call;
}

LogicalType unified_type(std::span<const Operand> operands, std::string_view construct,
                         std::optional<LogicalType> fallback) {
  // The most adaptable operands come last, so that they meet the type that the others have settled on.
  const auto adaptability = [](const Operand& operand) {
    const LogicalType& type = operand.expr->type;
    if (type.is_nested() && is_constant(operand)) return has_text(type) ? 2 : 1;
    return !operand.is_literal ? 0 : type.is_integer() ? 1 : 2;
  };
  std::optional<Argument> unified;
  for (const int round : {0, 1, 2}) {
    for (const Operand& operand : operands) {
      if (adaptability(operand) != round || operand.expr->type.id() == TypeId::Null) continue;
      if (!unified) {
        unified = operand.argument();
      } else if (const auto type = common_type_with(*unified, operand)) {
        unified = Argument{*type};
      } else if (fallback) {
        return fallback->plain();
      } else {
        fail(ErrorKind::Binder, "Cannot mix {} and {} in {}: add an explicit cast", unified->type.to_string(),
             operand.expr->type.to_string(), construct);
      }
    }
  }
  if (!unified) return TypeId::Null;
  const bool is_shared = std::ranges::all_of(operands, [&](const Operand& operand) {
    return operand.expr->type == unified->type || operand.expr->type.id() == TypeId::Null;
  });
  if (is_shared) return unified->type;
  if (unified->type.id() == TypeId::Varchar) return collation_among(operands).value_or(TypeId::Varchar);
  // Collated text within nested values keeps its rule too.
  for (const Operand& operand : operands) {
    const LogicalType& type = operand.expr->type;
    if (needs_comparison_key(type) && type.plain() == unified->type.plain())
      return type.without_arrow_forms().with_refinement({});
  }
  return unified->type.plain();
}

LogicalType comparison_type(std::span<const Operand> operands, std::string_view construct,
                            std::optional<LogicalType> fallback) {
  LogicalType type = unified_type(operands, construct, fallback);
  if (std::ranges::count_if(operands, is_constant) + 1 != std::ssize(operands)) return type;
  const LogicalType& varying = std::ranges::find_if_not(operands, is_constant)->expr->type;
  return varying.without_arrow_forms() == type ? varying : type;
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
  const LogicalType type = comparison_type(std::array{left, right}, "a comparison", fallback);
  return make_compare(comparison, convert(left.expr, type), convert(right.expr, type));
}

}  // namespace thresher
