#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "binder/expression_binder.h"
#include "binder/literals.h"
#include "binder/type_names.h"
#include "expr/fold.h"

namespace thresher {

namespace {

ExprPtr make_between(const ExprPtr& tested, const ExprPtr& low, const ExprPtr& high) {
  return make_and({make_compare(Comparison::GreaterEqual, tested, low),
                   make_compare(Comparison::LessEqual, tested, high)});
}

}  // namespace

Comparison bind_comparator(syntax::Comparator comparator) {
  switch (comparator) {
    case syntax::Comparator::Equal: return Comparison::Equal;
    case syntax::Comparator::NotEqual: return Comparison::NotEqual;
    case syntax::Comparator::Less: return Comparison::Less;
    case syntax::Comparator::LessOrEqual: return Comparison::LessEqual;
    case syntax::Comparator::Greater: return Comparison::Greater;
    case syntax::Comparator::GreaterOrEqual: return Comparison::GreaterEqual;
    case syntax::Comparator::DistinctFrom: return Comparison::Distinct;
    case syntax::Comparator::NotDistinctFrom: return Comparison::NotDistinct;
  }
  __builtin_unreachable();
}

Value bind_constant(const syntax::Expression& expression, std::string_view clause,
                    const Environment& environment) {
  const Scope no_columns;
  ExpressionBinder binder(environment, no_columns, {clause});
  const ExprPtr expr = binder.bind(expression).expr;
  if (!columns_of(*expr).empty()) {
    fail_at(expression.offset, ErrorKind::NotImplemented, "Not supported: a column or a subquery in {}",
            clause);
  }
  return locate_errors(expression.offset, [&] { return evaluate_constant(expr); });
}

Operand ExpressionBinder::bind(const syntax::Expression& expression) {
  const Nesting::Level level(environment_.statement.nesting(), expression.offset);
  environment_.statement.count(1, expression.offset);
  const auto bind_any = [&] {
    return std::visit([&](const auto& node) { return bind_node(node, expression); }, expression.node);
  };
  NumericTextGuard& guard = environment_.statement.numeric_text();
  return locate_errors(expression.offset,
                       [&] { return guard.is_idle() ? bind_any() : guard.explaining(bind_any); });
}

ExprPtr ExpressionBinder::bind_condition(const syntax::Expression& expression) {
  const ExprPtr expr = bind(expression).expr;
  return locate_errors(expression.offset, [&] { return convert(expr, TypeId::Boolean); });
}

std::vector<Operand> ExpressionBinder::bind_all(const std::vector<syntax::ExpressionPtr>& expressions) {
  std::vector<Operand> operands;
  operands.reserve(expressions.size());
  for (const syntax::ExpressionPtr& expression : expressions) operands.push_back(bind(*expression));
  return operands;
}

Operand ExpressionBinder::bind_repeated(const syntax::Expression& expression, size_t copies) {
  StatementContext& statement = environment_.statement;
  const size_t size_before = statement.size();
  Operand operand = bind(expression);
  if (!operand.expr->children.empty()) {
    statement.count((statement.size() - size_before) * (copies - 1), expression.offset, true);
  }
  return operand;
}

Operand ExpressionBinder::bind_node(const syntax::Literal& literal, const syntax::Expression&) {
  Value value = literal_value(literal);
  const bool adapts = value.type().is_integer() || value.type().is_string();
  return {make_constant(std::move(value)), adapts};
}

Operand ExpressionBinder::bind_node(const syntax::Star&, const syntax::Expression&) {
  fail(ErrorKind::Binder, "* can only stand alone in a select list, or in count(*)");
}

Operand ExpressionBinder::bind_node(const syntax::Comparison& comparison, const syntax::Expression&) {
  const Operand left = bind(*comparison.left);
  const Operand right = bind(*comparison.right);
  environment_.statement.numeric_text().refuse_among_numbers(std::array{left, right});
  return {compare(bind_comparator(comparison.comparator), left, right)};
}

Operand ExpressionBinder::bind_node(const syntax::Connective& connective, const syntax::Expression&) {
  ExprList terms;
  for (const syntax::ExpressionPtr& term : connective.terms) terms.push_back(bind_condition(*term));
  return {connective.kind == syntax::Connective::Kind::And ? make_and(terms) : make_or(terms)};
}

Operand ExpressionBinder::bind_node(const syntax::Not& negation, const syntax::Expression&) {
  return {make_not(bind_condition(*negation.operand))};
}

Operand ExpressionBinder::bind_node(const syntax::IsNull& test, const syntax::Expression&) {
  const ExprPtr is_null = make_is_null(bind(*test.operand).expr);
  return {test.negated ? make_not(is_null) : is_null};
}

Operand ExpressionBinder::bind_node(const syntax::Between& between, const syntax::Expression&) {
  const std::array operands{bind_repeated(*between.operand, 2), bind(*between.low), bind(*between.high)};
  const LogicalType type = comparison_type(operands, "BETWEEN");
  const ExprPtr tested = convert(operands[0].expr, type);
  const ExprPtr low = convert(operands[1].expr, type);
  const ExprPtr high = convert(operands[2].expr, type);
  if (!is_volatile(*tested)) return {make_between(tested, low, high)};
  // As the item of a list it is computed once for both comparisons.
  const ExprPtr body = make_between(make_column(0, type), make_column(2, type), make_column(3, type));
  const ExprPtr answers =
      make_list_lambda(ExprKind::ListTransform, {make_call("list_value", {tested}), low, high}, body);
  return {make_call("list_extract", {answers, make_constant(Value::integer(TypeId::BigInt, 1))})};
}

Operand ExpressionBinder::bind_node(const syntax::InList& in, const syntax::Expression&) {
  std::vector<Operand> operands{bind(*in.operand)};
  for (const syntax::ExpressionPtr& item : in.items) operands.push_back(bind(*item));
  environment_.statement.numeric_text().refuse_among_numbers(operands);
  // As in an equality, text gives way to the type that it is compared with.
  const auto is_text = [](const Operand& operand) { return operand.expr->type.id() == TypeId::Varchar; };
  std::vector<Operand> typed = operands;
  std::erase_if(typed, is_text);
  const LogicalType type = comparison_type(operands, "IN", unified_type(typed, "IN"));

  ExprList candidates;
  for (size_t i = 1; i < operands.size(); ++i) candidates.push_back(convert(operands[i].expr, type));
  return {make_in(convert(operands[0].expr, type), candidates)};
}

Operand ExpressionBinder::bind_node(const syntax::Case& choice, const syntax::Expression&) {
  const Operand tested = choice.operand ? bind_repeated(*choice.operand, choice.branches.size()) : Operand{};
  ExprList conditions;
  std::vector<Operand> results;
  for (const auto& [when, then] : choice.branches) {
    conditions.push_back(tested.expr ? compare(Comparison::Equal, tested, bind(*when))
                                     : bind_condition(*when));
    results.push_back(bind(*then));
  }
  results.push_back(choice.otherwise ? bind(*choice.otherwise) : Operand{make_constant({})});

  // DuckDB starts from the ELSE, and a number that meets a NULL there keeps its own type.
  if (results.back().expr->type.id() == TypeId::Null && results[0].expr->type.is_integer())
    results[0].is_literal = false;
  const ExprList unified = unify(results, "the results of CASE");
  ExprList children;
  for (size_t i = 0; i < conditions.size(); ++i) children.insert(children.end(), {conditions[i], unified[i]});
  children.push_back(unified.back());
  return {make_case(std::move(children))};
}

Operand ExpressionBinder::bind_node(const syntax::Cast& cast, const syntax::Expression&) {
  const ExprPtr operand = bind(*cast.operand).expr;
  const ExprPtr converted =
      convert(operand, bind_type(cast.type, environment_.statement.catalog()), cast.is_try);
  return {environment_.statement.numeric_text().released(converted)};
}

}  // namespace thresher
