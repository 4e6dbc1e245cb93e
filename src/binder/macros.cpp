#include "binder/macros.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/names.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "binder/type_names.h"
#include "functions/coercion.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

/// By case-folded parameter.
using Arguments = std::map<std::string, syntax::ExpressionPtr>;

struct MacroMatch {
  const syntax::Macro::Overload* overload;
  Arguments arguments;
  /// Grows with each argument that has to be converted, and more with each parameter that takes any type.
  size_t cost = 0;
};

/// Whether a parameter of the type takes the argument without a CAST. Text is never taken for another type.
bool fits_parameter(const Argument& argument, const LogicalType& type) {
  if (argument.type.id() == TypeId::Varchar) return type.id() == TypeId::Varchar;
  if (!type.is_decimal()) return converts_implicitly(argument, type);
  return argument.type.is_integer() || argument.type.is_decimal() || argument.type.id() == TypeId::Null;
}

/// Raises a Binder error if the call does not fit.
MacroMatch match_overload(const syntax::Macro::Overload& overload, const syntax::Call& call,
                          ExpressionBinder& binder, StatementContext& statement) {
  constexpr size_t kCostOfAnyType = 100;
  std::vector<std::string> names;
  for (const auto& parameter : overload.parameters) names.push_back(parameter.name);
  const std::vector<syntax::ExpressionPtr> given = match_arguments(call, names);
  MacroMatch match{&overload};
  for (size_t i = 0; i < names.size(); ++i) {
    const syntax::Macro::Parameter& parameter = overload.parameters[i];
    syntax::ExpressionPtr argument = given[i] ? given[i] : parameter.default_value;
    if (!argument) fail(ErrorKind::Binder, "The macro {} needs an argument for \"{}\"", call.name, names[i]);
    if (parameter.type) {
      const LogicalType type = bind_type(*parameter.type, statement.catalog());
      const Argument actual = given[i] ? binder.examine(*argument) : Argument{type};
      if (actual.type.plain() != type) {
        if (!fits_parameter(actual, type)) {
          fail(ErrorKind::Binder, "The macro {} takes {} for \"{}\", not {}", call.name, type.to_string(),
               names[i], actual.type.to_string());
        }
        // Integers widen before they become fractions, and no further than they must.
        match.cost += type.width() + (type.is_integer() ? 0 : sizeof(Int128));
      }
      argument = syntax::make_expression(argument->offset, syntax::Cast{argument, *parameter.type});
    } else {
      match.cost += kCostOfAnyType;
    }
    match.arguments.emplace(fold_case(names[i]), argument);
  }
  return match;
}

MacroMatch choose_overload(const syntax::Macro& macro, const syntax::Call& call, ExpressionBinder& binder,
                           StatementContext& statement) {
  if (macro.overloads.size() == 1) return match_overload(macro.overloads[0], call, binder, statement);
  std::optional<MacroMatch> best;
  std::string reasons;
  for (const syntax::Macro::Overload& overload : macro.overloads) {
    try {
      MacroMatch match = match_overload(overload, call, binder, statement);
      if (!best || match.cost < best->cost) best = std::move(match);
    } catch (const Error& error) {
      // An error with a place is about an argument itself.
      if (error.kind() != ErrorKind::Binder || error.query_offset()) throw;
      reasons += fmt::format(". {}", error.what());
    }
  }
  if (!best) fail(ErrorKind::Binder, "No overload fits the call{}", reasons);
  return std::move(*best);
}

syntax::Rewrite substituting(Arguments arguments, StatementContext& statement) {
  return [arguments = std::move(arguments),
          &statement](const syntax::ExpressionPtr& expression) -> syntax::ExpressionPtr {
    if (const auto* lambda = expression->as<syntax::Lambda>()) {
      Arguments visible = arguments;
      for (const std::string& name : lambda->parameters) visible.erase(fold_case(name));
      return syntax::rewrite_parts(*expression, substituting(std::move(visible), statement));
    }
    const auto* name = expression->as<syntax::ColumnName>();
    const auto found =
        name ? arguments.find(fold_case(name->table.empty() ? name->column : name->table)) : arguments.end();
    if (found == arguments.end()) return nullptr;
    // Macros that pass their arguments on could double them, or deepen them, again and again.
    syntax::Rewrite measure = [&](const syntax::ExpressionPtr& part) {
      const Nesting::Level level(statement.nesting(), expression->offset);
      statement.count(1, expression->offset, true);
      return syntax::rewrite_parts(*part, measure);
    };
    const syntax::ExpressionPtr argument = measure(found->second);
    return name->table.empty()
               ? argument
               : syntax::make_expression(expression->offset, syntax::FieldAccess{argument, name->column});
  };
}

}  // namespace

std::variant<syntax::ExpressionPtr, syntax::QueryPtr> expand_macro(const syntax::Macro& macro,
                                                                   const syntax::Call& call,
                                                                   ExpressionBinder& binder,
                                                                   StatementContext& statement) {
  if (call.distinct || call.filter || call.window || !call.order_by.empty())
    fail(ErrorKind::Binder, "{} is a macro, which takes no DISTINCT, FILTER, ORDER BY or OVER", call.name);
  MacroMatch match = choose_overload(macro, call, binder, statement);
  const syntax::Rewrite replace = substituting(std::move(match.arguments), statement);
  auto body = match.overload->body;
  std::visit([&](auto& node) { node = syntax::rewrite(node, replace); }, body);
  return body;
}

Argument ExpressionBinder::examine(const syntax::Expression& expression) {
  const auto kept = std::ssize(subqueries_);
  const StatementContext::Expansion again(environment_.statement);
  const Operand operand = bind(expression);
  subqueries_.erase(subqueries_.begin() + kept, subqueries_.end());
  return operand.argument();
}

Operand ExpressionBinder::bind_macro(const syntax::Macro& macro, const syntax::Call& call, size_t offset) {
  if (is_table_macro(macro)) fail(ErrorKind::Binder, "{} is a table macro, which belongs in FROM", call.name);
  StatementContext& statement = environment_.statement;
  Operand result;
  statement.expanding("macro", call.name, offset, [&] {
    result = bind(*std::get<syntax::ExpressionPtr>(expand_macro(macro, call, *this, statement)));
  });
  return result;
}

}  // namespace thresher
