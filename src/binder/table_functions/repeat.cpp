#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/table_functions.h"
#include "functions/cast.h"
#include "scan/range_table.h"
#include "types/value_text.h"

namespace thresher {

namespace {

/// The last argument is the count: `repeat(value, count)` and `repeat_row(value, ..., num_rows := count)`.
BoundQuery bind_repeat(const syntax::TableFunction& function, const Environment& environment) {
  const syntax::Call& call = function.call;
  const bool is_row = call.name == "repeat_row";
  std::vector<syntax::ExpressionPtr> arguments = call.arguments;
  if (arguments.size() < 2 || (!is_row && arguments.size() > 2))
    fail(ErrorKind::Binder, "{} takes {} and then the number of rows", call.name,
         is_row ? "values" : "a value");
  if (const auto* option = arguments.back()->as<syntax::Comparison>(); is_row && option != nullptr)
    arguments.back() = option->right;
  const Value count =
      cast_value(bind_constant(*arguments.back(), "a number of rows", environment), TypeId::BigInt);
  if (count.is_null() || count.as_integer() < 0)
    fail(ErrorKind::Binder, "{} needs a number of rows that is not negative", call.name);
  arguments.pop_back();
  IdSource& ids = environment.statement.ids();
  std::vector<Definition> columns;
  for (const syntax::ExpressionPtr& argument : arguments) {
    const Value value = bind_constant(*argument, "the values to repeat", environment);
    columns.push_back(
        {ids.column(value.type(), is_row ? fmt::format("column{}", columns.size()) : value_text(value)),
         make_constant(value)});
  }
  BoundQuery rows =
      scan_table(make_range_table(
                     call.name, Progression::between(0, static_cast<int64_t>(count.as_integer()), 1, false)),
                 ids);
  return {make_project(std::move(rows.plan), columns), columns_defined_by(columns)};
}

}  // namespace

TableFunction repeat_function() { return {{"repeat", "repeat_row"}, bind_repeat}; }

}  // namespace thresher
