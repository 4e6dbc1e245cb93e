#include <algorithm>
#include <array>
#include <set>

#include "base/error.h"
#include "base/names.h"
#include "binder/built_in_macros.h"
#include "binder/expression_binder.h"
#include "binder/function_reference.h"
#include "binder/named_arguments.h"
#include "binder/python_methods.h"
#include "binder/reflection.h"
#include "binder/sequence_uses.h"
#include "binder/type_names.h"
#include "catalog/definitions.h"
#include "expr/fold.h"
#include "formats/files/open_files.h"
#include "functions/aggregate_function.h"
#include "functions/cast.h"
#include "functions/json/structure.h"
#include "functions/window_function.h"
#include "plan/host_function.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace thresher {
namespace {

/// Calls that are not functions, since they do not evaluate all their arguments or are rewritten.
constexpr std::string_view kSpecialForms[] = {"coalesce",       "current_database", "current_schema",
                                              "date",           "from_json",        "if",
                                              "json_transform", "nullif",           "try",
                                              "typeof",         "from_json_strict", "json_transform_strict",
                                              "nextval",        "currval",          "setval"};

std::optional<ExprKind> lambda_kind(std::string_view name) {
  if (name.starts_with("list_") || name.starts_with("array_")) {
    name.remove_prefix(name.find('_') + 1);
    if (name == "transform") return ExprKind::ListTransform;
  }
  if (name == "apply") return ExprKind::ListTransform;
  if (name == "filter") return ExprKind::ListFilter;
  return name == "reduce" ? std::optional(ExprKind::ListReduce) : std::nullopt;
}

std::set<std::string_view> as_set(const std::vector<std::string_view>& names) {
  return {names.begin(), names.end()};
}

bool is_scalar(std::string_view name) {
  static const auto names = as_set(scalar_function_names());
  return names.contains(name);
}

bool is_built_in(const std::string& name) {
  return is_scalar(name) || name.starts_with(kPythonOperator) || is_aggregate(name) ||
         is_built_in_function(name);
}

/// Reads `a.f(x)` and `a.b.f(x)` as a call of `f(x)` in a schema.
std::optional<syntax::Call> as_qualified_call(const syntax::Call& call) {
  const auto* receiver = call.is_chained ? call.arguments[0]->as<syntax::ColumnName>() : nullptr;
  if (receiver == nullptr) return std::nullopt;
  syntax::Call qualified = call;
  qualified.is_chained = false;
  if (!receiver->table.empty()) qualified.qualifiers.push_back(receiver->table);
  qualified.qualifiers.push_back(receiver->column);
  qualified.arguments.erase(qualified.arguments.begin());
  qualified.argument_names.erase(qualified.argument_names.begin());
  return qualified;
}

[[noreturn]] void fail_unknown_function(const std::string& name) {
  std::vector<std::string> known;
  for (const FunctionDoc& doc : function_reference())
    known.insert(known.end(), doc.names.begin(), doc.names.end());
  fail(ErrorKind::Catalog, "There is no function named \"{}\"{}", name, suggestion(name, known));
}

void expect_arguments(const syntax::Call& call, size_t count) {
  if (call.arguments.size() == count) return;
  fail(ErrorKind::Binder, "{} takes {} argument{}, not {}", call.name, count, count == 1 ? "" : "s",
       call.arguments.size());
}

/// `generate_subscripts` and `regexp_split_to_table` are the `unnest` of a list; null for other calls.
syntax::ExpressionPtr as_unnest(const syntax::Call& call, size_t offset) {
  const auto call_of = [offset](const char* name, std::vector<syntax::ExpressionPtr> arguments) {
    return syntax::make_expression(offset, syntax::Call{name, std::move(arguments)});
  };
  if (call.name != "regexp_split_to_table" && call.name != "generate_subscripts") return nullptr;
  refuse_argument_names(call);
  if (call.name == "regexp_split_to_table")
    return call_of("unnest", {call_of("regexp_split_to_array", call.arguments)});
  const auto one = syntax::make_expression(offset, syntax::Literal{syntax::Literal::Kind::Number, "1"});
  return call_of("unnest", {call_of("generate_series", {one, call_of("array_length", call.arguments)})});
}

ExprPtr call_host(const HostFunctionPtr& host, const syntax::Call& call,
                  const std::vector<Operand>& operands) {
  if (call.distinct || call.filter || call.window || !call.order_by.empty() ||
      !std::ranges::all_of(call.argument_names, &std::string::empty)) {
    fail(ErrorKind::Binder, "{} takes no DISTINCT, FILTER, ORDER BY, OVER or named arguments", call.name);
  }
  ExprList arguments;
  std::vector<LogicalType> types;
  for (const Operand& operand : operands) types.push_back(arguments.emplace_back(operand.expr)->type);
  return make_call(bind_host_function(host, types), std::move(arguments));
}

/// A column lends its name to the field that it is packed into.
std::string argument_name(const syntax::Call& call, size_t index) {
  const std::string& given = call.argument_names[index];
  const bool packs = call.name == "struct_pack" || call.name == "union_value";
  return given.empty() && packs ? last_name(*call.arguments[index]).value_or("") : given;
}

}  // namespace

Operand ExpressionBinder::bind_node(const syntax::Call& call, const syntax::Expression& whole) {
  const BindContext& context = environment_.statement.context();
  const CatalogView& catalog = environment_.statement.catalog();
  if (const std::optional<syntax::Call> qualified = as_qualified_call(call)) {
    if (const auto macro = catalog.find(Namespace::Macro, qualified->qualifiers, call.name))
      return bind_macro(*macro->entry->as<syntax::Macro>(), *qualified, whole.offset);
  }
  const auto registered = context.functions.find(call.name);
  if (call.host || registered != context.functions.end())
    return {call_host(call.host ? call.host : registered->second, call, bind_all(call.arguments))};
  if (const auto macro = catalog.find(Namespace::Macro, call.qualifiers, call.name))
    return bind_macro(*macro->entry->as<syntax::Macro>(), call, whole.offset);
  if (const auto host = is_built_in(call.name) ? nullptr : context.host.find_function(call.name))
    return {call_host(host, call, bind_all(call.arguments))};
  if (const syntax::Macro* macro = find_built_in_macro(call.name))
    return bind_macro(*macro, call, whole.offset);
  if (call.name.starts_with(kPythonOperator) && !is_aggregate(call.name)) {
    const std::string symbol = call.name.substr(kPythonOperator.size());
    std::vector<Operand> operands;
    for (const syntax::ExpressionPtr& operand : call.arguments)
      operands.push_back(bind_repeated(*operand, copies_of_operands(symbol)));
    for (size_t i = 0; i < call.argument_names.size(); ++i) operands[i].name = call.argument_names[i];
    // Beside anything but a string, + is meant as a sum, and would join the texts.
    if (symbol == "+" && std::ranges::none_of(operands, &Operand::is_literal))
      for (const Operand& operand : operands) environment_.statement.numeric_text().refuse(*operand.expr);
    return {call_python_method(symbol, operands)};
  }
  if (const syntax::ExpressionPtr unnest = as_unnest(call, whole.offset)) return bind(*unnest);
  const bool is_over_rows = call.window || call.ignores_nulls || is_aggregate(call.name) ||
                            find_window_function(call.name) || call.name == "grouping" ||
                            call.name == "grouping_id" || call.name == "unnest";
  if (!is_over_rows) return bind_scalar_call(call);
  // Such a call is computed before any lambda around it runs.
  const std::vector<Operand> parameters = std::exchange(lambda_parameters_, {});
  Operand result = bind_call_over_rows(call, whole);
  lambda_parameters_ = parameters;
  return result;
}

Operand ExpressionBinder::bind_call_over_rows(const syntax::Call& call, const syntax::Expression& whole) {
  if (call.window && call.name == "fill") return bind_fill(call, whole.offset);
  if (call.window) return bind_window(call, whole);
  if (find_window_function(call.name))
    fail(ErrorKind::Binder, "{} is a window function, and needs OVER", call.name);
  if (call.ignores_nulls) fail(ErrorKind::Binder, "IGNORE NULLS is for window functions");
  if (is_aggregate(call.name)) return bind_aggregate(call, whole);
  if (call.name == "grouping" || call.name == "grouping_id") return bind_grouping(call);

  const std::vector<Operand> values = bind_unnest(call);
  if (values.size() != 1 || !values[0].name.empty())
    fail(ErrorKind::Binder, "unnest of a struct must stand alone in a select list");
  return values[0];
}

Operand ExpressionBinder::bind_scalar_call(const syntax::Call& call) {
  const bool is_special = std::ranges::count(kSpecialForms, call.name) > 0 || lambda_kind(call.name);
  if (is_special) refuse_argument_names(call);
  if (!call.distinct && !call.filter && call.order_by.empty()) {
    if (ExprPtr reflected = bind_reflective_call(call, *this, environment_)) return {std::move(reflected)};
  }
  if (!is_special && !is_scalar(call.name)) fail_unknown_function(call.name);
  if (call.distinct || call.filter || !call.order_by.empty()) {
    fail(ErrorKind::Binder, "DISTINCT, ORDER BY and FILTER are for aggregate functions, and {} is not one",
         call.name);
  }
  if (is_special) return {bind_special_form(call)};
  std::vector<Operand> operands = bind_all(call.arguments);
  for (size_t i = 0; i < call.argument_names.size(); ++i) operands[i].name = argument_name(call, i);
  return {call_scalar(call.name, operands)};
}

ExprPtr ExpressionBinder::bind_special_form(const syntax::Call& call) {
  const auto& arguments = call.arguments;
  if (const auto kind = lambda_kind(call.name)) return bind_list_lambda(call, *kind);
  if (call.name.starts_with("from_json") || call.name.starts_with("json_transform"))
    return bind_from_json(call);
  if (call.name == "nextval" || call.name == "currval" || call.name == "setval")
    return bind_sequence_call(call);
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
  if (call.name == "current_database" || call.name == "current_schema") {
    expect_arguments(call, 0);
    const SchemaRef current = environment_.statement.context().catalog.schema_to_create_in({});
    return make_constant(
        Value::string(call.name == "current_schema" ? current.name : current.catalog->name()));
  }
  expect_arguments(call, 1);
  const ExprPtr operand = bind(*arguments[0]).expr;
  if (call.name == "date") return convert(operand, TypeId::Date);
  if (call.name == "typeof") {
    if (!columns_of(*operand).empty()) environment_.statement.files().require_exact_types();
    return make_constant(
        Value::string(operand->type.id() == TypeId::Varchar ? "VARCHAR" : operand->type.to_string()));
  }
  if (is_volatile(*operand))
    fail(ErrorKind::Binder, "try cannot be used on a volatile function, such as random");
  return make_try(operand);
}

ExprPtr ExpressionBinder::bind_sequence_call(const syntax::Call& call) {
  if (call.name != "setval" || call.arguments.size() != 3)
    expect_arguments(call, call.name == "setval" ? 2 : 1);
  const Value text = bind_constant(*call.arguments[0], "the name of a sequence", environment_);
  if (text.is_null()) return make_constant(Value(TypeId::BigInt));
  syntax::QualifiedName name = parse_object_name(cast_value(text, TypeId::Varchar).as_string());
  name.offset = call.arguments[0]->offset;
  StatementContext& statement = environment_.statement;
  ExprList arguments;
  for (size_t i = 1; i < call.arguments.size(); ++i) arguments.push_back(bind(*call.arguments[i]).expr);
  return statement.context().sequences.bind(
      call.name, find_object(statement.catalog(), syntax::ObjectKind::Sequence, name).value(),
      std::move(arguments));
}

ExprPtr ExpressionBinder::bind_from_json(const syntax::Call& call) {
  expect_arguments(call, 2);
  const ExprPtr document = convert(bind(*call.arguments[0]).expr, TypeId::Json);
  const Value structure =
      cast_value(bind_constant(*call.arguments[1], "a JSON structure", environment_), TypeId::Varchar);
  if (structure.is_null()) return make_constant({});
  const LogicalType type = type_of_json_structure(structure.as_string(), [&](std::string_view name) {
    try {
      return bind_type(syntax::parse_type(name), environment_.statement.catalog());
    } catch (const Error& error) {
      // Its place is in the name, not in the query.
      throw Error(error.kind(), error.what());
    }
  });
  if (type.id() != TypeId::Varchar) return convert(document, type, !call.name.ends_with("_strict"));
  return call_scalar("json_extract_string",
                     std::array{Operand{document}, Operand{make_constant(Value::string("$"))}});
}

}  // namespace thresher
