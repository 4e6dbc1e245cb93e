#include "functions/aggregate/ranking.h"

#include "functions/aggregate/accumulators.h"
#include "functions/aggregate/collector.h"
#include "functions/aggregate/table.h"
#include "kernels/select.h"

namespace thresher {

namespace {

bool choose_row(AggregateFunction& function, Ranking ranking, End end = End::First) {
  ranking.types = function.parameter_types;
  function.result_type = ranking.types[0];
  function.state_width = ranking.types.size() + 1;
  function.make_accumulator = [ranking, end] { return make_row_chooser(ranking, end); };
  return true;
}

bool list_rows(AggregateFunction& function, Ranking ranking, size_t limit) {
  ranking.types = function.parameter_types;
  function.result_type = LogicalType::list(ranking.types[0]);
  function.state_width = ranking.types.size();
  function.make_accumulator = [ranking, limit] { return make_row_lister(ranking, limit); };
  return true;
}

bool choose_value(AggregateFunction& function, Choice choice) {
  function.result_type = function.parameter_types[0];
  function.make_accumulator = [choice, type = function.result_type] { return make_chooser(choice, type); };
  function.ignores_duplicates = true;
  return true;
}

bool bind_list(AggregateFunction& function, const AggregateForm& form) {
  function.is_holistic = true;
  function.follows_input_order = form.order.empty();
  return list_rows(function, {.keys = sort_keys_of(form, 1)}, SIZE_MAX);
}

bool bind_any_value(AggregateFunction& function, const AggregateForm& form) {
  if (form.order.empty()) return choose_value(function, Choice::Any);
  return choose_row(function, {.keys = sort_keys_of(form, 1), .required = {0}});
}

AggregateTable::Bind row_at(End end) {
  return [end](AggregateFunction& function, const AggregateForm& form) {
    function.follows_input_order = form.order.empty();
    if (form.order.empty()) return choose_row(function, {}, end);
    std::vector<SortKey> keys = sort_keys_of(form, 1);
    if (end == End::Last) {
      for (SortKey& key : keys) key = {key.channel, !key.descending, !key.nulls_first};
    }
    return choose_row(function, {.keys = std::move(keys)});
  };
}

AggregateTable::Bind extreme(Choice choice) {
  return [choice](AggregateFunction& function, const AggregateForm& form) {
    if (form.constants.empty()) return choose_value(function, choice);
    return list_rows(function, {.keys = {{0, choice == Choice::Greatest}}, .required = {0}},
                     static_cast<size_t>(form.constants[0]));
  };
}

AggregateTable::Bind logical(Choice choice) {
  return [choice](AggregateFunction& function, const AggregateForm& /*form*/) {
    LogicalType& type = function.parameter_types[0];
    if (type.id() == TypeId::Null) type = TypeId::Boolean;
    return type.id() == TypeId::Boolean && choose_value(function, choice);
  };
}

/// The first argument where the second is extreme. ORDER BY breaks ties.
AggregateTable::Bind argument_of(Choice choice, const std::vector<size_t>& required) {
  return [choice, required](AggregateFunction& function, const AggregateForm& form) {
    Ranking ranking{.keys = sort_keys_of(form, 2), .required = required};
    ranking.keys.insert(ranking.keys.begin(), {1, choice == Choice::Greatest});
    return form.constants.empty() ? choose_row(function, ranking)
                                  : list_rows(function, ranking, static_cast<size_t>(form.constants[0]));
  };
}

}  // namespace

Rows Ranking::eligible_rows(std::span<const Vector> columns, size_t count, uint32_t* scratch) const {
  Rows rows = Rows::all(count);
  for (const size_t channel : required) rows = valid_rows(columns[channel], rows, scratch);
  return rows;
}

bool Ranking::precedes(std::span<const Vector> left, size_t left_row, std::span<const Vector> right,
                       size_t right_row) const {
  for (const SortKey& key : keys) {
    const int order = compare_by_key(key, left[key.channel], left_row, right[key.channel], right_row);
    if (order != 0) return order < 0;
  }
  return false;
}

void add_choices(AggregateTable& table) {
  using enum Choice;
  constexpr auto kCount = AggregateSyntax::Constant::Count;
  table.add({"min"}, extreme(Least), {.constant = kCount});
  table.doc("value [, n]", "The least value, or a list of the `n` least.", "min(y)", "10");
  table.add({"max"}, extreme(Greatest), {.constant = kCount});
  table.doc("value [, n]", "The greatest value, or a list of the `n` greatest.", "max(y, 2)", "[60, 20]");
  table.add({"bool_and"}, logical(Least));
  table.doc("condition", "Whether all are true.", "bool_and(y > 10)", "false");
  table.add({"bool_or"}, logical(Greatest));
  table.doc("condition", "Whether any is true.", "bool_or(y > 10)", "true");
  table.add({"any_value"}, bind_any_value, {.heeds_order = true});
  table.doc("value", "A value that is not NULL.", "any_value(nullif(y, 10) ORDER BY y)", "20");

  constexpr AggregateSyntax kOfEveryRow{.heeds_order = true, .sees_nulls = true};
  table.add({"first", "arbitrary"}, row_at(End::First), kOfEveryRow);
  table.doc("value", "The value in the first row.", "first(y ORDER BY y DESC)", "60");
  table.add({"last"}, row_at(End::Last), kOfEveryRow);
  table.doc("value", "The value in the last row.", "last(y)", "60");
  table.add({"list", "array_agg"}, bind_list, kOfEveryRow);
  table.doc("value", "A list of the values, NULLs too.", "list(DISTINCT x ORDER BY x DESC)", "[2, 1]");

  constexpr AggregateSyntax kByKey{.values = 2, .constant = kCount, .heeds_order = true, .sees_nulls = true};
  table.add({"arg_min", "argmin", "min_by"}, argument_of(Least, {0, 1}), kByKey);
  table.doc("value, key [, n]",
            "The value with the least key, or a list of `n`, of the rows where neither is NULL.",
            "arg_min(x, y)", "1");
  table.add({"arg_max", "argmax", "max_by"}, argument_of(Greatest, {0, 1}), kByKey);
  table.doc("value, key [, n]", "The same with the greatest key.", "arg_max(y, y % 20, 1)", "[10]");
  table.add({"arg_min_null"}, argument_of(Least, {1}), kByKey);
  table.doc("value, key", "As `arg_min`, but the value may be NULL.", "arg_min_null(nullif(x, 1), y)",
            "NULL");
  table.add({"arg_max_null"}, argument_of(Greatest, {1}), kByKey);
  table.doc("value, key", "As `arg_max`, but the value may be NULL.", "arg_max_null(nullif(x, 2), y)",
            "NULL");
  table.add({"arg_min_nulls_last"}, argument_of(Least, {}), kByKey);
  table.doc("value, key [, n]", "As `arg_min_null`, and NULL keys come last.",
            "arg_min_nulls_last(y, nullif(y, 10), 3)", "[20, 60, 10]");
  table.add({"arg_max_nulls_last"}, argument_of(Greatest, {}), kByKey);
  table.doc("value, key [, n]", "As `arg_max_null`, and NULL keys come last.",
            "arg_max_nulls_last(y, nullif(y, 60), 3)", "[20, 10, 60]");
}

}  // namespace thresher
