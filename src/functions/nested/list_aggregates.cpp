// Any aggregate function over the items of a list.

#include "base/error.h"
#include "functions/aggregate/form.h"
#include "functions/aggregate_function.h"
#include "functions/cast.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "kernels/column_builder.h"
#include "types/text_cursor.h"

namespace thresher {

namespace {

/// Each list that has items is a group. The others share a last row, which holds the result over no rows.
void aggregate_items(const AggregateFunction& function, const Vector& lists, size_t count, Vector& result) {
  const Array<uint32_t> groups(count);
  uint32_t group_count = 0;
  for (size_t row = 0; row < count; ++row)
    groups[row] = lists.at<NestedEntry>(row).length > 0 ? group_count++ : kNoRow;
  std::ranges::replace(groups, kNoRow, group_count);

  const std::unique_ptr<Accumulator> accumulator = function.make_accumulator();
  const Array<uint32_t> ids(kBatchCapacity);
  for (ListItems items = items_of(lists, count); items.next();) {
    for (size_t i = 0; i < items.size(); ++i) ids[i] = groups[items.places()[i]];
    accumulator->resize(ids[items.size() - 1] + size_t{1});
    const Vector values = taken(lists.children()[0], {items.rows(), items.size()});
    accumulator->update({&values, 1}, {ids.data(), items.size()});
  }
  ColumnBuilder results(result.type());
  if (group_count > 0) {
    Vector values(result.type());
    accumulator->finalize(0, group_count, values);
    results.append(values, Rows::all(group_count));
  }
  results.append(
      Vector::constant(function.is_count ? cast_value(Value::integer(TypeId::Integer, 0), result.type())
                                         : Value(result.type())),
      Rows::all(1));
  result = taken(results.finish(), groups);
}

bool bind_joining(ScalarFunction& call, const LogicalType& list, const Value& separator) {
  const auto join = bind_scalar_function("array_to_string", {{list}, {separator.type(), separator}});
  call.parameter_types[0] = join->parameter_types[0];
  call.result_type = TypeId::Varchar;
  call.kernel = [join, text = Vector::constant(separator)](std::span<const Vector> arguments, size_t count,
                                                           Vector& result) {
    join->kernel(std::array{arguments[0], text}, count, result);
    for (size_t row = 0; row < count; ++row) {
      if (arguments[0].at<NestedEntry>(row).length == 0) result.set_null(row);
    }
  };
  return true;
}

/// `constant` is the argument that follows the aggregate's value, if there is one.
bool bind_over_items(ScalarFunction& call, const std::string& name, std::optional<size_t> constant) {
  const auto list = list_argument(call, 0);
  if (!list) return false;
  if (name == "string_agg") {
    if (constant) call.parameter_types[*constant] = TypeId::Varchar;
    return bind_joining(call, *list,
                        constant ? constant_argument(call, *constant, "separator") : Value::string(","));
  }
  const AggregateSyntax syntax = aggregate_syntax(name);
  AggregateForm form{name};
  if (constant) form.set_constants(syntax, constant_argument(call, *constant, "last argument"));
  const auto function = bind_aggregate_function(form.to_string(), {item_type(*list)});
  call.parameter_types[0] = LogicalType::list(function->parameter_types[0]);
  call.result_type = function->result_type;
  call.can_fail = true;
  call.kernel = [function](std::span<const Vector> arguments, size_t count, Vector& result) {
    aggregate_items(*function, arguments[0], count, result);
  };
  return true;
}

bool bind_named(ScalarFunction& call) {
  const size_t arity = call.arguments.size();
  if (arity < 2 || arity > 3) return false;
  take_arguments_as_they_are(call);
  call.parameter_types[1] = TypeId::Varchar;
  std::string name = constant_argument(call, 1, "aggregate's name").as_string();
  std::ranges::transform(name, name.begin(), ascii_lower);
  return bind_over_items(call, name, arity == 3 ? std::optional<size_t>(2) : std::nullopt);
}

bool bind_prefixed(ScalarFunction& call) {
  take_arguments_as_they_are(call);
  return call.arguments.size() == 1 &&
         bind_over_items(call, call.name.substr(call.name.find('_') + 1), std::nullopt);
}

}  // namespace

void add_list_aggregate_functions(FunctionTable& table) {
  table.add({"list_aggregate", "list_aggr", "array_aggregate", "array_aggr", "aggregate"}, bind_named)
      .doc("list, name [, constant]", "The aggregate function of that name over the items.",
           "list_aggregate([1, 2, 6], 'avg')", "3.0");
  table
      .add({"list_sum",        "list_any_value",   "list_approx_count_distinct",
            "list_avg",        "list_bit_and",     "list_bit_or",
            "list_bit_xor",    "list_bool_and",    "list_bool_or",
            "list_count",      "list_entropy",     "list_first",
            "list_histogram",  "list_kurtosis",    "list_kurtosis_pop",
            "list_last",       "list_mad",         "list_max",
            "list_median",     "list_min",         "list_mode",
            "list_product",    "list_sem",         "list_skewness",
            "list_stddev_pop", "list_stddev_samp", "list_string_agg",
            "list_var_pop",    "list_var_samp"},
           bind_prefixed)
      .doc("list", "Each is the aggregate that follows `list_` in its name.", "list_sum([1, NULL, 2])", "3");
}

}  // namespace thresher
