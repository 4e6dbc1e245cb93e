#include <fmt/format.h>

#include <cctype>

#include "expr/analysis.h"
#include "functions/scalar_function.h"
#include "types/value_text.h"

namespace thresher {

namespace {

std::string literal_text(const Value& value) {
  if (value.is_null()) return "NULL";
  if (value.type().is_numeric() || value.type().id() == TypeId::Boolean) return value_text(value);
  std::string text = "'";
  for (const char c : value_text(value)) text.append(c == '\'' ? 2 : 1, c);
  return text + "'";
}

bool is_infix(const Expr& expr) {
  if (expr.kind != ExprKind::Call) return expr.kind >= ExprKind::Compare && expr.kind <= ExprKind::In;
  return expr.children.size() == 2 && std::isalpha(static_cast<unsigned char>(expr.function->name[0])) == 0;
}

/// The first `argument_count` of the `children` are arguments, and the rest are captured.
std::string lambda_text(std::string_view function, const Expr& expr,
                        const std::vector<std::string>& parameters, const std::vector<std::string>& children,
                        size_t argument_count) {
  const std::string body = expression_text(*expr.body, [&](ColumnId column) {
    return column < parameters.size() ? parameters[column]
                                      : children[column - parameters.size() + argument_count];
  });
  return fmt::format("{}({}, lambda {}: {}{})", function, children[0], fmt::join(parameters, ", "), body,
                     argument_count > 1 ? ", " + children[1] : "");
}

}  // namespace

std::string expression_text(const Expr& expr, const std::function<std::string(ColumnId)>& column_name) {
  std::vector<std::string> parts;
  for (const ExprPtr& child : expr.children) {
    const std::string text = expression_text(*child, column_name);
    parts.push_back(is_infix(expr) && is_infix(*child) ? "(" + text + ")" : text);
  }
  switch (expr.kind) {
    case ExprKind::Column: return column_name(expr.column);
    case ExprKind::Constant: return literal_text(expr.value);
    case ExprKind::Call:
      return is_infix(expr) ? fmt::format("{} {} {}", parts[0], expr.function->name, parts[1])
                            : fmt::format("{}({})", expr.function->name, fmt::join(parts, ", "));
    case ExprKind::Cast: return fmt::format("CAST({} AS {})", parts[0], expr.type.to_string());
    case ExprKind::TryCast: return fmt::format("TRY_CAST({} AS {})", parts[0], expr.type.to_string());
    case ExprKind::Compare: return fmt::format("{} {} {}", parts[0], to_string(expr.comparison), parts[1]);
    case ExprKind::And: return fmt::to_string(fmt::join(parts, " AND "));
    case ExprKind::Or: return fmt::to_string(fmt::join(parts, " OR "));
    case ExprKind::Not: return "NOT " + parts[0];
    case ExprKind::IsNull: return parts[0] + " IS NULL";
    case ExprKind::In:
      return fmt::format("{} IN ({})", parts[0], fmt::join(parts.begin() + 1, parts.end(), ", "));
    case ExprKind::Coalesce: return fmt::format("COALESCE({})", fmt::join(parts, ", "));
    case ExprKind::Try: return fmt::format("TRY({})", parts[0]);
    case ExprKind::ListTransform: return lambda_text("list_transform", expr, {"item", "position"}, parts, 1);
    case ExprKind::ListFilter: return lambda_text("list_filter", expr, {"item", "position"}, parts, 1);
    case ExprKind::ListReduce:
    case ExprKind::ListFold:
      return lambda_text("list_reduce", expr, {"so_far", "item", "position"}, parts,
                         expr.kind == ExprKind::ListFold ? 2 : 1);
    case ExprKind::Case: break;
  }
  std::string text = "CASE";
  for (size_t i = 0; i + 1 < parts.size(); i += 2)
    text += fmt::format(" WHEN {} THEN {}", parts[i], parts[i + 1]);
  return fmt::format("{} ELSE {} END", text, parts.back());
}

}  // namespace thresher
