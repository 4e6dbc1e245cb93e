#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "expr/fold.h"
#include "functions/aggregate_function.h"
#include "syntax/names.h"
#include "syntax/printer.h"

namespace thresher {
namespace {

/// Calls that are not functions, since they do not evaluate all their arguments or are rewritten.
constexpr std::string_view kSpecialForms[] = {"coalesce", "if", "nullif", "typeof"};

std::set<std::string_view> as_set(const std::vector<std::string_view>& names) {
  return {names.begin(), names.end()};
}

/// These are bound as `array_to_string` of a list.
bool is_string_agg(std::string_view name) {
  return name == "string_agg" || name == "group_concat" || name == "listagg";
}

bool is_list(std::string_view name) { return name == "list" || name == "array_agg"; }

bool is_aggregate(std::string_view name) {
  static const auto names = as_set(aggregate_function_names());
  return name == "count_star" || is_string_agg(name) || names.contains(name);
}

bool is_scalar(std::string_view name) {
  static const auto names = as_set(scalar_function_names());
  return names.contains(name);
}

[[noreturn]] void fail_unknown_function(const std::string& name) {
  std::vector<std::string> known(std::begin(kSpecialForms), std::end(kSpecialForms));
  known.emplace_back("string_agg");
  for (const std::string_view each : aggregate_function_names()) known.emplace_back(each);
  for (const std::string_view each : scalar_function_names()) known.emplace_back(each);
  fail(ErrorKind::Catalog, "There is no function named \"{}\"{}", name, suggestion(name, known));
}

void expect_arguments(const syntax::Call& call, size_t count) {
  if (call.arguments.size() == count) return;
  fail(ErrorKind::Binder, "{} takes {} argument{}, not {}", call.name, count, count == 1 ? "" : "s",
       call.arguments.size());
}

/// A column lends its name to the field that it is packed into.
std::string argument_name(const syntax::Call& call, size_t index) {
  const std::string& given = call.argument_names[index];
  const bool packs = call.name == "struct_pack" || call.name == "union_value";
  return given.empty() && packs ? last_name(*call.arguments[index]).value_or("") : given;
}

/// FILTER hides a row by making its arguments NULL, and an aggregate that would not skip that gets one more.
void apply_filter(const syntax::Call& call, const ExprPtr& filter, ExprList& arguments) {
  if (call.name == "count_star" || is_list(call.name)) arguments.push_back(make_boolean(true));
  for (ExprPtr& argument : arguments)
    argument = make_case({filter, argument, make_constant(Value(argument->type))});
}

/// Leaves the value, as text, in `arguments`.
ExprPtr take_separator(const syntax::Call& call, ExprList& arguments) {
  if (arguments.size() == 1) arguments.push_back(make_constant(Value::string(",")));
  if (arguments.size() != 2) fail(ErrorKind::Binder, "{} takes a value and perhaps a separator", call.name);
  ExprPtr separator = fold_expression(arguments[1]);
  if (separator->kind != ExprKind::Constant)
    fail(ErrorKind::Binder, "The separator of {} must be a constant", call.name);
  arguments = {convert(arguments[0], TypeId::Varchar)};
  return separator;
}

AggregateNode::Call call_aggregate(const syntax::Call& call, ExprList arguments) {
  std::string_view name = call.name == "count_star" ? "count" : std::string_view(call.name);
  if (is_string_agg(name)) arguments.push_back(arguments[0]);
  if (is_string_agg(name) || (is_list(name) && call.filter)) name = kFilteredList;
  std::vector<LogicalType> types;
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  auto function = bind_aggregate_function(name, std::move(types));
  for (size_t i = 0; i < arguments.size(); ++i)
    arguments[i] = convert(arguments[i], function->parameter_types[i]);
  const bool distinct = call.distinct && !function->ignores_duplicates;
  return {{}, std::move(function), std::move(arguments), distinct};
}

}  // namespace

Operand ExpressionBinder::bind_node(const syntax::Call& call, const syntax::Expression& whole) {
  const bool is_special = std::ranges::count(kSpecialForms, call.name) > 0;
  if ((is_special || is_aggregate(call.name)) &&
      !std::ranges::all_of(call.argument_names, &std::string::empty)) {
    fail(ErrorKind::Binder, "{} takes no named arguments", call.name);
  }
  if (is_aggregate(call.name)) return {bind_aggregate(call, whole)};
  if (!is_special && !is_scalar(call.name)) fail_unknown_function(call.name);
  if (call.distinct || call.filter) {
    fail(ErrorKind::Binder, "DISTINCT and FILTER are for aggregate functions, and {} is not one", call.name);
  }
  if (is_special) return {bind_special_form(call)};
  std::vector<Operand> operands = bind_all(call.arguments);
  for (size_t i = 0; i < call.argument_names.size(); ++i) operands[i].name = argument_name(call, i);
  return {call_scalar(call.name, operands)};
}

ExprPtr ExpressionBinder::bind_special_form(const syntax::Call& call) {
  const auto& arguments = call.arguments;
  if (call.name == "coalesce") {
    if (arguments.empty()) fail(ErrorKind::Binder, "coalesce takes at least 1 argument");
    ExprList candidates = unify(bind_all(arguments), "COALESCE");
    return candidates.size() == 1 ? candidates[0] : make_coalesce(std::move(candidates));
  }
  if (call.name == "if") {
    expect_arguments(call, 3);
    const ExprPtr condition = bind_condition(*arguments[0]);
    const ExprList results = unify(std::array{bind(*arguments[1]), bind(*arguments[2])}, "the results of if");
    return make_case({condition, results[0], results[1]});
  }
  if (call.name == "nullif") {
    expect_arguments(call, 2);
    const Operand value = bind_repeated(*arguments[0], 2);
    return make_case({compare(Comparison::Equal, value, bind(*arguments[1])),
                      make_constant(Value(value.expr->type)), value.expr});
  }
  expect_arguments(call, 1);
  return make_constant(Value::string(bind(*arguments[0]).expr->type.to_string()));
}

ExprPtr ExpressionBinder::bind_aggregate(const syntax::Call& call, const syntax::Expression& whole) {
  const Clause clause = std::exchange(
      clause_, {"the arguments of an aggregate function", nullptr, false, clause_.visible_items});
  std::vector<Subquery> earlier_subqueries = take_subqueries();
  ExprList arguments;
  for (const Operand& operand : bind_all(call.arguments)) arguments.push_back(operand.expr);
  if (is_list(call.name)) expect_arguments(call, 1);
  const ExprPtr separator = is_string_agg(call.name) ? take_separator(call, arguments) : nullptr;
  if (call.filter) apply_filter(call, bind_condition(*call.filter), arguments);
  std::vector<Subquery> subqueries = std::exchange(subqueries_, std::move(earlier_subqueries));
  clause_ = clause;

  ColumnSet columns;
  for (const ExprPtr& argument : arguments) collect_columns(*argument, columns);
  for (const Subquery& subquery : subqueries) columns.merge(subquery.correlations());
  const Clause& owner = level_that_owns(columns).clause_;
  if (owner.aggregation == nullptr)
    fail(ErrorKind::Binder, "Aggregate functions are not allowed in {}", owner.name);
  if (owner.aggregation->has_call_among(columns))
    fail(ErrorKind::Binder, "Aggregate functions cannot be nested");
  owner.aggregation->add_subqueries(std::move(subqueries));
  const ExprPtr result =
      owner.aggregation->add_call(call_aggregate(call, std::move(arguments)), syntax::to_sql(whole));
  return separator ? call_scalar("array_to_string", std::array{Operand{result}, Operand{separator}}) : result;
}

/// An aggregate belongs to the innermost query whose columns it reads.
ExpressionBinder& ExpressionBinder::level_that_owns(const ColumnSet& columns) {
  for (ExpressionBinder* level = this; level != nullptr; level = level->environment_.outer) {
    if (intersects(columns, level->scope_.ids())) return *level;
  }
  return *this;
}

}  // namespace thresher
