#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/windowing.h"
#include "syntax/parser.h"
#include "syntax/rewrite.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

bool is_moment(const LogicalType& type) { return type.id() == TypeId::Date || is_timestamp(type.id()); }

/// SQL for a value of the type as a number.
std::string as_number(const LogicalType& type, std::string_view value) {
  if (type.id() == TypeId::Date) return fmt::format("({} - DATE '1970-01-01')", value);
  if (!type.is_numeric() && !is_moment(type))
    fail(ErrorKind::Binder, "fill takes numbers, dates and timestamps, not {}", type.to_string());
  return is_moment(type) ? fmt::format("epoch_us({})", value) : std::string(value);
}

/// SQL for the value on the line through two known rows, each of which is written as `lag(%, 1 IGNORE NULLS)
/// OVER ()`.
std::string on_line(const LogicalType& value_type, const LogicalType& key_type, std::string_view first,
                    std::string_view second, bool is_between) {
  const auto at = [](std::string_view row, const std::string& column) {
    std::string sql(row);
    return sql.replace(sql.find('%'), 1,
                       fmt::format("if(v IS NOT NULL AND k IS NOT NULL, {}, NULL)", column));
  };
  const std::string key = as_number(key_type, "k") + "::DOUBLE";
  const std::string value = as_number(value_type, "v") + "::DOUBLE";
  std::string step =
      fmt::format("({} - {}) * coalesce(({} - {}) / nullif({} - {}, 0), {} * 0)", at(second, value),
                  at(first, value), key, at(first, key), at(second, key), at(first, key), key);
  // Between two rows, a whole value is cut towards zero.
  if (value_type.is_integer() || is_moment(value_type)) {
    step = is_between ? fmt::format("if({0} + {1} < 0, ceil({1}), floor({1}))", at(first, value), step)
                      : fmt::format("round({})", step);
  }
  step = value_type.id() == TypeId::Date ? step + "::INTEGER"
         : is_moment(value_type)         ? fmt::format("to_microseconds({}::BIGINT)", step)
         : value_type.is_integer()       ? step + "::HUGEINT"
                                         : step;
  return fmt::format("try_cast({} + {} AS {})", at(first, "v"), step, value_type.plain().to_string());
}

}  // namespace

/// A missing value lies on the line through the nearest known rows on its two sides, or else through the two
/// nearest on one.
Operand ExpressionBinder::bind_fill(const syntax::Call& call, size_t offset) {
  syntax::Window window = resolve_window(*call.window, named_windows_);
  if (!call.order_by.empty()) window.order_by = call.order_by;
  if (call.arguments.size() != 1 || window.order_by.size() != 1 || !window.order_by[0].expression)
    fail(ErrorKind::Binder, "fill takes one value, and one key to order by");
  const syntax::ExpressionPtr& key = window.order_by[0].expression;
  const LogicalType value_type = examine(*call.arguments[0]).type;
  const LogicalType key_type = examine(*key).type;
  constexpr std::string_view kBefore = "lag(% IGNORE NULLS) OVER ()";
  constexpr std::string_view kAfter = "lead(% IGNORE NULLS) OVER ()";
  const std::string sql = fmt::format(
      "coalesce(v, {}, {}, {}, if(k IS NULL, NULL, coalesce(lag(if(k IS NULL, NULL, v) IGNORE NULLS) OVER "
      "(), lead(if(k IS NULL, NULL, v) IGNORE NULLS) OVER ())))",
      on_line(value_type, key_type, kBefore, kAfter, true),
      on_line(value_type, key_type, kBefore, "lag(%, 2 IGNORE NULLS) OVER ()", false),
      on_line(value_type, key_type, kAfter, "lead(%, 2 IGNORE NULLS) OVER ()", false));
  const auto shared_window = std::make_shared<const syntax::Window>(window);
  const syntax::Rewrite fill_in = [&](const syntax::ExpressionPtr& part) -> syntax::ExpressionPtr {
    if (const auto* name = part->as<syntax::ColumnName>())
      return name->column == "v" ? call.arguments[0] : key;
    if (const auto* shift = part->as<syntax::Call>(); shift == nullptr || !shift->window) return nullptr;
    syntax::Call shift = *syntax::rewrite_parts(*part, fill_in)->as<syntax::Call>();
    shift.window = shared_window;
    return syntax::make_expression(offset, std::move(shift));
  };
  Operand result;
  environment_.statement.expanding("function", "fill", offset, [&] {
    result = bind(*syntax::rewrite(syntax::parse_expression(sql), fill_in));
  });
  return result;
}

}  // namespace thresher
