#include "expr/analysis.h"

#include <algorithm>

#include "functions/cast.h"
#include "functions/scalar_function.h"

namespace thresher {

namespace {

template <typename Test>
bool any_child(const Expr& expr, Test test) {
  return std::ranges::any_of(expr.children, [&](const ExprPtr& child) { return test(*child); });
}

template <typename Test>
bool all_children(const Expr& expr, Test test) {
  return std::ranges::all_of(expr.children, [&](const ExprPtr& child) { return test(*child); });
}

size_t hash_value(const Value& value) {
  if (value.is_null()) return 0;
  if (value.type().is_stored_as_integer()) return static_cast<size_t>(value.as_integer());
  if (value.type().is_floating()) return std::hash<double>()(value.as_double());
  return value.type().is_string() ? std::hash<std::string>()(value.as_string()) : 0;
}

/// Whether the predicate certainly differs from `truth` when all of `columns` are NULL.
bool never_is(bool truth, const Expr& predicate, const ColumnSet& columns) {
  const auto child_never_is = [&](const Expr& child) { return never_is(truth, child, columns); };
  switch (predicate.kind) {
    case ExprKind::And:
    case ExprKind::Or:
      return (predicate.kind == ExprKind::And) == truth ? any_child(predicate, child_never_is)
                                                        : all_children(predicate, child_never_is);
    case ExprKind::Not: return never_is(!truth, *predicate.children[0], columns);
    case ExprKind::IsNull: return !truth && is_null_when_null(*predicate.children[0], columns);
    default: return is_null_when_null(predicate, columns);
  }
}

}  // namespace

bool same_expression(const Expr& left, const Expr& right) {
  if (&left == &right) return true;
  if (left.kind != right.kind || left.type != right.type || left.column != right.column ||
      left.comparison != right.comparison || left.zone != right.zone)
    return false;
  if (left.body && !same_expression(*left.body, *right.body)) return false;
  if (left.kind == ExprKind::Constant) return left.value.is_identical(right.value);
  if (left.kind == ExprKind::Call && left.function->name != right.function->name) return false;
  return std::ranges::equal(left.children, right.children,
                            [](const ExprPtr& a, const ExprPtr& b) { return same_expression(*a, *b); });
}

size_t hash_expression(const Expr& expr) {
  size_t hash = static_cast<size_t>(expr.kind) + (size_t{expr.column} << 8) + hash_value(expr.value) * 31;
  for (const ExprPtr& child : expr.children) hash = hash * 1'000'003 + hash_expression(*child);
  return hash;
}

void collect_columns(const Expr& expr, ColumnSet& columns) {
  if (expr.kind == ExprKind::Column) columns.insert(expr.column);
  for (const ExprPtr& child : expr.children) collect_columns(*child, columns);
}

ColumnSet columns_of(const Expr& expr) {
  ColumnSet columns;
  collect_columns(expr, columns);
  return columns;
}

bool is_subset(const ColumnSet& part, const ColumnSet& whole) {
  return std::ranges::all_of(part, [&](ColumnId column) { return whole.contains(column); });
}

bool intersects(const ColumnSet& left, const ColumnSet& right) {
  if (left.size() > right.size()) return intersects(right, left);
  return std::ranges::any_of(left, [&](ColumnId column) { return right.contains(column); });
}

bool can_fail(const Expr& expr) {
  if (expr.kind == ExprKind::Call && expr.function->can_fail) return true;
  if (expr.kind == ExprKind::Cast && bind_cast(expr.children[0]->type, expr.type, false, expr.zone).can_fail)
    return true;
  if (expr.kind == ExprKind::ListReduce || (expr.body && can_fail(*expr.body))) return true;
  return expr.kind != ExprKind::Try && any_child(expr, can_fail);
}

bool is_volatile(const Expr& expr) {
  if (expr.kind == ExprKind::Call && expr.function->is_volatile) return true;
  return (expr.body && is_volatile(*expr.body)) || any_child(expr, is_volatile);
}

bool is_null_when_null(const Expr& expr, const ColumnSet& columns) {
  const auto is_null = [&](const Expr& child) { return is_null_when_null(child, columns); };
  switch (expr.kind) {
    case ExprKind::Column: return columns.contains(expr.column);
    case ExprKind::Constant: return expr.value.is_null();
    case ExprKind::Call: return expr.function->propagates_nulls && any_child(expr, is_null);
    case ExprKind::Compare: return !is_null_safe(expr.comparison) && any_child(expr, is_null);
    case ExprKind::Cast:
    case ExprKind::TryCast:
    case ExprKind::Try:
    case ExprKind::ListTransform:
    case ExprKind::ListFilter:
    case ExprKind::ListReduce:
    case ExprKind::ListFold:
    case ExprKind::Not:
    case ExprKind::In: return is_null(*expr.children[0]);
    case ExprKind::And:
    case ExprKind::Or:
    case ExprKind::Coalesce: return all_children(expr, is_null);
    case ExprKind::IsNull:
    case ExprKind::Case: return false;
  }
  return false;
}

bool rejects_nulls(const Expr& predicate, const ColumnSet& columns) {
  return never_is(true, predicate, columns);
}

ExprList conjuncts_of(const ExprPtr& predicate) {
  if (predicate->kind == ExprKind::And) return predicate->children;
  return predicate->value.is_true() ? ExprList{} : ExprList{predicate};
}

ExprPtr map_children(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  ExprList children;
  for (const ExprPtr& child : expr->children) children.push_back(rewrite(child));
  return children == expr->children ? expr : with_children(*expr, std::move(children));
}

ExprPtr substitute(const ExprPtr& expr, const Substitution& replacements) {
  if (expr->kind == ExprKind::Column) {
    const auto found = replacements.find(expr->column);
    return found == replacements.end() ? expr : found->second;
  }
  return map_children(expr, [&](const ExprPtr& child) { return substitute(child, replacements); });
}

}  // namespace thresher
