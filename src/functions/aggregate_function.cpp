#include "functions/aggregate_function.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "functions/aggregate/accumulators.h"

namespace thresher {

namespace {

// Each of these completes a function from its parameter types, and returns whether they fit.

bool bind_count(AggregateFunction& function) {
  function.result_type = TypeId::BigInt;
  function.make_accumulator = make_count;
  function.is_count = true;
  return true;
}

bool bind_sum(AggregateFunction& function) {
  LogicalType& type = function.parameter_types[0];
  type = type.plain();
  if (type.id() == TypeId::Null || type.id() == TypeId::Boolean) type = TypeId::Integer;
  if (type.id() == TypeId::UBigInt) type = TypeId::HugeInt;
  if (type.id() == TypeId::Float) type = TypeId::Double;
  function.result_type = type.is_decimal()   ? LogicalType::decimal(LogicalType::kMaxPrecision, type.scale())
                         : type.is_integer() ? TypeId::HugeInt
                                             : type;
  function.make_accumulator = [result = function.result_type] { return make_sum(result); };
  return type.is_numeric();
}

bool bind_average(AggregateFunction& function) {
  if (function.parameter_types[0].id() == TypeId::Boolean || !bind_sum(function)) return false;
  function.make_accumulator = [sum = function.result_type] { return make_average(sum); };
  function.result_type = TypeId::Double;
  function.state_width = 2;
  return true;
}

template <Choice kChoice>
bool bind_choice(AggregateFunction& function) {
  function.result_type = function.parameter_types[0];
  function.make_accumulator = [type = function.result_type] { return make_chooser(kChoice, type); };
  function.ignores_duplicates = true;
  return true;
}

template <Choice kChoice>
bool bind_logical(AggregateFunction& function) {
  LogicalType& type = function.parameter_types[0];
  if (type.id() == TypeId::Null) type = TypeId::Boolean;
  return type.id() == TypeId::Boolean && bind_choice<kChoice>(function);
}

bool bind_list(AggregateFunction& function) {
  function.result_type = LogicalType::list(function.parameter_types[0]);
  function.make_accumulator = [list = function.result_type] { return make_list_collector(list); };
  return true;
}

struct Entry {
  std::string_view name;
  bool (*bind)(AggregateFunction&);
  size_t fewest_arguments = 1;
  size_t most_arguments = 1;
};

constexpr std::array kAggregates{
    Entry{"any_value", bind_choice<Choice::Any>},
    Entry{"array_agg", bind_list},
    Entry{"avg", bind_average},
    Entry{"bool_and", bind_logical<Choice::Least>},
    Entry{"bool_or", bind_logical<Choice::Greatest>},
    Entry{"count", bind_count, 0},
    Entry{kFilteredList, bind_list, 2, 2},
    Entry{"list", bind_list},
    Entry{"max", bind_choice<Choice::Greatest>},
    Entry{"mean", bind_average},
    Entry{"min", bind_choice<Choice::Least>},
    Entry{"sum", bind_sum},
};

}  // namespace

std::shared_ptr<const AggregateFunction> bind_aggregate_function(std::string_view name,
                                                                 std::vector<LogicalType> argument_types) {
  const auto* entry = std::ranges::find(kAggregates, name, &Entry::name);
  if (entry == kAggregates.end()) fail(ErrorKind::Catalog, "there is no aggregate function named {}", name);
  AggregateFunction function{
      .name = std::string(name), .argument_types = argument_types, .parameter_types = argument_types};
  if (argument_types.size() < entry->fewest_arguments || argument_types.size() > entry->most_arguments ||
      !entry->bind(function)) {
    std::vector<std::string> types;
    for (const LogicalType& type : argument_types) types.push_back(type.to_string());
    fail(ErrorKind::Binder, "no aggregate function matches {}({})", name,
         fmt::to_string(fmt::join(types, ", ")));
  }
  return std::make_shared<const AggregateFunction>(std::move(function));
}

std::vector<std::string_view> aggregate_function_names() {
  std::vector<std::string_view> names;
  for (const Entry& entry : kAggregates) {
    if (entry.name != kFilteredList) names.push_back(entry.name);
  }
  return names;
}

}  // namespace thresher
