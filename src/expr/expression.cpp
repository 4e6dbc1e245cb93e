#include "expr/expression.h"

#include <algorithm>

#include "functions/cast.h"
#include "functions/scalar_function.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

ExprPtr make(Expr expr) { return std::make_shared<const Expr>(std::move(expr)); }

bool has_zoned_part(const LogicalType& type) {
  return is_zoned(type.id()) || std::ranges::any_of(type.children(), has_zoned_part, &Field::type);
}

ExprPtr make_junction(ExprKind kind, const ExprList& terms) {
  ExprList flat;
  for (const ExprPtr& term : terms) {
    if (term->kind == kind) {
      flat.insert(flat.end(), term->children.begin(), term->children.end());
    } else {
      flat.push_back(term);
    }
  }
  if (flat.empty()) return make_boolean(kind == ExprKind::And);
  return flat.size() == 1 ? flat[0] : make({kind, TypeId::Boolean, std::move(flat)});
}

}  // namespace

ExprPtr make_column(ColumnId column, LogicalType type) {
  return make({.kind = ExprKind::Column, .type = type, .column = column});
}

ExprPtr make_constant(Value value) {
  return make({.kind = ExprKind::Constant, .type = value.type(), .value = std::move(value)});
}

ExprPtr make_boolean(bool value) { return make_constant(Value::boolean(value)); }

ExprPtr make_call(std::shared_ptr<const ScalarFunction> function, ExprList children) {
  for (size_t i = 0; i < children.size(); ++i)
    children[i] = make_cast(children[i], function->parameter_types[i]);
  return make({.kind = ExprKind::Call,
               .type = function->result_type,
               .children = std::move(children),
               .function = std::move(function)});
}

ExprPtr make_call(std::string_view name, ExprList children) {
  std::vector<Argument> arguments;
  for (const ExprPtr& child : children) {
    arguments.push_back({child->type});
    if (child->kind == ExprKind::Constant) arguments.back().constant = child->value;
  }
  return make_call(bind_scalar_function(name, std::move(arguments)), std::move(children));
}

ExprPtr make_cast(ExprPtr child, LogicalType type, bool null_on_failure) {
  if (child->type == type) return child;
  if (child->kind == ExprKind::Constant && child->value.is_null()) return make_constant(Value(type));
  bind_cast(child->type, type, null_on_failure);
  const bool is_zoned = has_zoned_part(child->type) || has_zoned_part(type);
  return make({.kind = null_on_failure ? ExprKind::TryCast : ExprKind::Cast,
               .type = type,
               .children = {std::move(child)},
               .zone = is_zoned ? StatementClock::current().zone : TimeZone()});
}

ExprPtr make_compare(Comparison comparison, ExprPtr left, ExprPtr right) {
  return make({.kind = ExprKind::Compare,
               .type = TypeId::Boolean,
               .children = {std::move(left), std::move(right)},
               .comparison = comparison});
}

ExprPtr make_and(const ExprList& terms) { return make_junction(ExprKind::And, terms); }
ExprPtr make_or(const ExprList& terms) { return make_junction(ExprKind::Or, terms); }
ExprPtr make_not(ExprPtr child) { return make({ExprKind::Not, TypeId::Boolean, {std::move(child)}}); }
ExprPtr make_is_null(ExprPtr child) { return make({ExprKind::IsNull, TypeId::Boolean, {std::move(child)}}); }

ExprPtr make_in(ExprPtr tested, const ExprList& candidates) {
  ExprList children{std::move(tested)};
  children.insert(children.end(), candidates.begin(), candidates.end());
  return make({ExprKind::In, TypeId::Boolean, std::move(children)});
}

ExprPtr make_case(ExprList children) {
  return make({ExprKind::Case, children.back()->type, std::move(children)});
}

ExprPtr make_coalesce(ExprList children) {
  return make({ExprKind::Coalesce, children.back()->type, std::move(children)});
}

ExprPtr make_try(ExprPtr child) { return make({ExprKind::Try, child->type, {std::move(child)}}); }

ExprPtr make_list_lambda(ExprKind kind, ExprList children, ExprPtr body) {
  const LogicalType type = kind == ExprKind::ListTransform ? LogicalType::list(body->type)
                           : kind == ExprKind::ListFilter  ? children[0]->type
                                                           : body->type;
  return make({.kind = kind, .type = type, .children = std::move(children), .body = std::move(body)});
}

ExprPtr with_children(const Expr& expr, ExprList children) {
  if (expr.kind == ExprKind::And || expr.kind == ExprKind::Or) return make_junction(expr.kind, children);
  return make({expr.kind, expr.type, std::move(children), expr.column, expr.comparison, expr.value,
               expr.function, expr.zone, expr.body});
}

}  // namespace thresher
