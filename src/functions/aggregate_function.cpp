#include "functions/aggregate_function.h"

#include <fmt/format.h>

#include "base/error.h"
#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/halves.h"
#include "functions/aggregate/table.h"

namespace thresher {

namespace {

const AggregateTable& aggregates() {
  static const AggregateTable table = [] {
    AggregateTable all;
    for (const auto add : {add_counts, add_sums, add_float_sums, add_integer_product, add_recurrence,
                           add_bit_aggregates, add_moments, add_choices, add_quantiles,
                           add_approximate_quantile, add_approximate_count, add_frequencies}) {
      add(all);
    }
    return all;
  }();
  return table;
}

const AggregateTable::Entry& entry_named(std::string_view name) {
  const auto found = aggregates().entries.find(name);
  if (found == aggregates().entries.end())
    fail(ErrorKind::Catalog, "there is no aggregate function named {}", name);
  return found->second;
}

bool is_reproducible(const AggregateForm& form, const AggregateFunction& function) {
  constexpr std::array<std::string_view, 4> kExactOnIntegers = {"sum", "avg", "min", "max"};
  const auto is_exact = [](const LogicalType& type) {
    return type.is_stored_as_integer() || type.is_string();
  };
  return function.is_count || (std::ranges::count(kExactOnIntegers, form.function) > 0 &&
                               std::ranges::all_of(function.parameter_types, is_exact));
}

}  // namespace

void AggregateTable::add(std::initializer_list<std::string_view> names, const Bind& bind,
                         AggregateSyntax syntax) {
  for (const std::string_view name : names) entries[name] = {bind, syntax};
  last_names.assign(names.begin(), names.end());
}

void AggregateTable::doc(std::string_view parameters, std::string_view description, std::string_view example,
                         std::string_view result) {
  docs.push_back({"Aggregates", last_names, std::string(parameters), std::string(description),
                  std::string(example), std::string(result)});
}

const std::vector<FunctionDoc>& aggregate_function_docs() { return aggregates().docs; }

bool take_doubles(AggregateFunction& function) {
  for (LogicalType& type : function.parameter_types) {
    if (!type.is_numeric() && type.id() != TypeId::WideDecimal && type.id() != TypeId::UHugeInt &&
        type.id() != TypeId::Null)
      return false;
    type = TypeId::Double;
  }
  return true;
}

AggregateSyntax aggregate_syntax(std::string_view function) { return entry_named(function).syntax; }

std::shared_ptr<const AggregateFunction> bind_aggregate_function(std::string_view name,
                                                                 std::vector<LogicalType> argument_types) {
  for (const auto& [prefix, half] : {std::pair(kPartialHalf, &partial_half), {kFinalHalf, &final_half}}) {
    if (name.starts_with(prefix))
      return std::make_shared<const AggregateFunction>(
          half(*bind_aggregate_function(name.substr(prefix.size()), argument_types)));
  }
  const AggregateForm form = AggregateForm::parse(name);
  const AggregateTable::Entry& entry = entry_named(form.function);
  AggregateFunction function{
      .name = std::string(name), .argument_types = argument_types, .parameter_types = argument_types};
  if (form.is_filtered) function.parameter_types.pop_back();
  const size_t values = function.parameter_types.size() - form.order.size();
  const bool counts_rows = form.function == "count" && values == 0;
  if ((values != entry.syntax.values && !counts_rows) || !entry.bind(function, form)) {
    std::vector<std::string> types;
    for (size_t i = 0; i < values; ++i) types.push_back(argument_types[i].to_string());
    fail(ErrorKind::Binder, "no aggregate function matches {}({})", form.function,
         fmt::to_string(fmt::join(types, ", ")));
  }
  if (form.is_filtered) {
    function.parameter_types.push_back(argument_types.back());
    function.make_accumulator = [make = function.make_accumulator] { return make_filtered(make()); };
  }
  function.is_reproducible = is_reproducible(form, function);
  return std::make_shared<const AggregateFunction>(std::move(function));
}

std::vector<std::string_view> aggregate_function_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, entry] : aggregates().entries) names.push_back(name);
  return names;
}

}  // namespace thresher
