#include "binder/aggregate_call.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "binder/python_aggregates.h"
#include "expr/analysis.h"
#include "expr/fold.h"
#include "functions/aggregate/form.h"
#include "functions/aggregate_function.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

bool is_string_agg(std::string_view name) {
  return name == "string_agg" || name == "group_concat" || name == "listagg";
}

Operand text_constant(const char* text) { return {make_constant(Value::string(text))}; }

Value take_constant(AggregateRequest& request, std::string_view noun) {
  const ExprPtr last = fold_expression(request.arguments.back().expr);
  if (last->kind != ExprKind::Constant)
    fail(ErrorKind::Binder, "The {} of {} must be a constant", noun, request.name);
  request.arguments.pop_back();
  return last->value;
}

/// Otherwise the rows that DISTINCT merges could have different places in the order.
void check_distinct_order(const AggregateRequest& request) {
  for (const SortNode::Key& key : request.order_by) {
    if (std::ranges::none_of(request.arguments,
                             [&](const Operand& each) { return same_expression(*each.expr, *key.expr); }))
      fail(ErrorKind::Binder, "In a DISTINCT aggregate, each term of ORDER BY must be one of the arguments");
  }
}

/// FILTER hides a row by making its arguments NULL, and an aggregate that would not skip that gets one more.
/// With `skips_nulls`, that one also hides the rows whose value is NULL.
AggregateNode::Call call_aggregate(AggregateRequest request, bool skips_nulls = false) {
  const bool counts_rows = request.name == "count_star";
  AggregateForm form{counts_rows ? "count" : request.name};
  const AggregateSyntax syntax = aggregate_syntax(form.function);
  if (syntax.constant != AggregateSyntax::Constant::None && request.arguments.size() == syntax.values + 1)
    form.set_constants(syntax, take_constant(request, "last argument"));
  if (syntax.constant == AggregateSyntax::Constant::Fractions && request.order_by.size() == 1 &&
      request.order_by[0].descending) {
    for (double& fraction : form.constants) fraction = -fraction;
  }

  ExprList arguments;
  for (const Operand& operand : request.arguments) arguments.push_back(operand.expr);
  if (counts_rows && request.filter) arguments.push_back(make_boolean(true));
  if (!syntax.heeds_order) request.order_by.clear();
  for (const SortNode::Key& key : request.order_by) {
    form.order.push_back({key.descending, key.nulls_first});
    arguments.push_back(key.expr);
  }
  form.is_filtered = skips_nulls || (request.filter && syntax.sees_nulls);
  if (form.is_filtered) arguments.push_back(skips_nulls ? arguments[0] : make_boolean(true));

  std::vector<LogicalType> types;
  for (const ExprPtr& argument : arguments) types.push_back(argument->type);
  auto function = bind_aggregate_function(form.to_string(), std::move(types));
  for (size_t i = 0; i < arguments.size(); ++i) {
    arguments[i] = convert(arguments[i], function->parameter_types[i]);
    if (request.filter)
      arguments[i] = make_case({request.filter, arguments[i], make_constant(Value(arguments[i]->type))});
  }
  const bool distinct = request.distinct && !function->ignores_duplicates;
  return {{}, std::move(function), std::move(arguments), distinct};
}

/// Lists the texts that are not NULL, and joins them.
ResolvedAggregate resolve_joining(AggregateRequest request, const Operand& text, const Operand& separator,
                                  std::string_view joiner = "array_to_string") {
  request.name = "list";
  // DISTINCT goes by the text's collation.
  request.arguments = {
      {text.expr->type.refinement().has_collation() ? text.expr : convert(text.expr, TypeId::Varchar)}};
  return {call_aggregate(std::move(request), true), [separator, joiner](ExprPtr list) {
            return call_scalar(joiner, std::array{Operand{std::move(list)}, separator});
          }};
}

ResolvedAggregate resolve_string_agg(AggregateRequest request) {
  const Operand separator = request.arguments.size() == 2
                                ? Operand{make_constant(take_constant(request, "separator"))}
                                : text_constant(",");
  if (request.arguments.size() != 1)
    fail(ErrorKind::Binder, "{} takes a value and perhaps a separator", request.name);
  return resolve_joining(request, request.arguments[0], separator);
}

/// Joins the JSON of the values, or what is between the braces of an object of each row.
ResolvedAggregate resolve_json_group(const AggregateRequest& request) {
  const bool is_object = request.name == "json_group_object";
  std::vector<Operand> values = request.arguments;
  if (values.size() != (is_object ? 2 : 1))
    fail(ErrorKind::Binder, "{} takes {}", request.name, is_object ? "a key and a value" : "one value");
  if (const LogicalType& type = values[0].expr->type; !is_object && type.is_fixed_width()) {
    // Such values are much quicker to collect than their texts.
    AggregateRequest listing = request;
    listing.name = "list";
    return {call_aggregate(std::move(listing)),
            [](ExprPtr items) { return call_scalar("to_json", std::array{Operand{std::move(items)}}); }};
  }
  if (!is_object) {
    const ExprPtr item = convert(call_scalar("to_json", values), TypeId::Varchar);
    return resolve_joining(request, {make_coalesce({item, text_constant("null").expr})}, text_constant(","),
                           "json join_items");
  }
  values[0] = {convert(values[0].expr, TypeId::Varchar)};
  const auto position = [](int number) {
    return Operand{make_constant(Value::integer(TypeId::BigInt, number))};
  };
  const Operand container{convert(call_scalar("json_object", values), TypeId::Varchar)};
  return resolve_joining(request,
                         {call_scalar("array_slice", std::array{container, position(2), position(-2)})},
                         text_constant(","), "json join_members");
}

/// Counts the places of the rows' bins, and then spells the bins out.
ResolvedAggregate resolve_binned_histogram(AggregateRequest request) {
  const bool is_exact = request.name == "histogram_exact";
  if (request.arguments.size() != 2)
    fail(ErrorKind::Binder, "{} takes a value and a list of bins", request.name);
  const Value given = take_constant(request, "list of bins");
  if (given.type().id() != TypeId::List || given.is_null())
    fail(ErrorKind::Binder, "The bins of {} must be a list", request.name);
  const Operand value = request.arguments[0];
  const LogicalType type =
      unified_type(std::array{value, Operand{make_constant(Value(given.type().children()[0].type))}},
                   "the bins")
          .plain();
  std::vector<Value> bins;
  for (const Value& bin : given.children()) {
    if (bin.is_null()) fail(ErrorKind::Binder, "A bin of {} cannot be NULL", request.name);
    bins.push_back(cast_value(bin, type));
  }
  std::ranges::sort(bins,
                    [](const Value& left, const Value& right) { return std::is_lt(left.compare(right)); });
  bins.erase(std::ranges::unique(
                 bins, [](const Value& left, const Value& right) { return std::is_eq(left.compare(right)); })
                 .begin(),
             bins.end());
  const auto list = [&] { return Operand{make_constant(Value::nested(LogicalType::list(type), bins))}; };
  request.name = "histogram";
  request.arguments = {{call_scalar(is_exact ? "histogram exact bin" : "histogram bin",
                                    std::array{Operand{convert(value.expr, type)}, list()})}};
  bins.push_back(other_bin(type));
  return {call_aggregate(std::move(request)), [keys = list()](ExprPtr counts) {
            return call_scalar("histogram of bins", std::array{Operand{std::move(counts)}, keys});
          }};
}

bool is_json_group(std::string_view name) {
  return name == "json_group_array" || name == "json_group_object";
}

}  // namespace

Value other_bin(const LogicalType& type) {
  if (type.id() == TypeId::Varchar || type.id() == TypeId::Blob) return Value::string("", type);
  if (type.is_integer() || type.is_decimal()) return Value::integer(type, exact_range(type).high);
  if (type.is_floating() || type.id() == TypeId::Date || is_timestamp(type.id()))
    return cast_value(Value::string("infinity"), type);
  fail(ErrorKind::NotImplemented, "Not supported: bins of the type {}", type.to_string());
}

bool is_aggregate(std::string_view name) {
  static const std::vector<std::string_view> names = aggregate_function_names();
  return name == "count_star" || name == "histogram_exact" || name == "reservoir_quantile" ||
         is_string_agg(name) || is_json_group(name) || is_python_aggregate(name) ||
         std::ranges::binary_search(names, name);
}

ResolvedAggregate resolve_aggregate(AggregateRequest request) {
  if (is_python_aggregate(request.name)) return resolve_python_aggregate(std::move(request));
  if (request.distinct) check_distinct_order(request);
  if (request.name == "histogram_exact" || (request.name == "histogram" && request.arguments.size() == 2))
    return resolve_binned_histogram(std::move(request));
  if (request.name == "reservoir_quantile") {
    // The exact quantile is as good as that of any sample.
    if (request.arguments.size() == 3) take_constant(request, "size of the sample");
    request.name = "quantile_disc";
  }
  if (is_string_agg(request.name)) return resolve_string_agg(std::move(request));
  if (is_json_group(request.name)) return resolve_json_group(request);
  return {call_aggregate(std::move(request))};
}

}  // namespace thresher
