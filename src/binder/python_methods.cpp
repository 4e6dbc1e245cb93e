#include "binder/python_methods.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/python_operands.h"
#include "binder/python_operators.h"
#include "syntax/tree.h"
#include "types/column_zone.h"
#include "types/temporal_types.h"

namespace thresher {

namespace {

using MethodOperands = std::span<const Operand>;

ExprPtr call_python_kernel(std::string_view name, MethodOperands operands) {
  return call_scalar(fmt::format("{}{}", kPythonOperator, name), operands);
}

/// The values in one type. An ENUM stays one beside constants that are its labels, and a zone is kept.
ExprList unify_alternatives(std::vector<Operand> values, std::string_view construct) {
  const auto category =
      std::ranges::find(values, TypeId::Enum, [](const Operand& value) { return value.expr->type.id(); });
  const LogicalType labelled = category != values.end() ? category->expr->type : LogicalType();
  for (Operand& value : values) {
    const Expr& expr = *value.expr;
    if (expr.kind == ExprKind::Constant && expr.type.id() == TypeId::Varchar && !expr.value.is_null() &&
        std::ranges::count(labelled.labels(), expr.value.as_string()) > 0)
      value = {convert(value.expr, labelled)};
  }
  ExprList unified = unify(values, construct);
  for (ExprPtr& value : unified) value = in_zone_of(values, value);
  return unified;
}

ExprPtr first_not_null(std::string_view /*name*/, MethodOperands operands) {
  ExprList candidates = unify_alternatives({operands.begin(), operands.end()}, "coalesce");
  return candidates.size() == 1 ? candidates[0] : make_coalesce(std::move(candidates));
}

/// Of a condition and its value, any number of times, and then the value for the other rows.
ExprPtr choose_by_conditions(std::string_view /*name*/, MethodOperands operands) {
  if (operands.size() % 2 == 0) fail(ErrorKind::Binder, "A choice needs a value for each condition");
  std::vector<Operand> results;
  for (size_t i = 1; i < operands.size(); i += 2) results.push_back(operands[i]);
  results.push_back(operands.back());
  const ExprList unified = unify_alternatives(std::move(results), "the values of when and then");
  ExprList children;
  for (size_t i = 0; i + 1 < unified.size(); ++i)
    children.insert(children.end(), {convert(operands[2 * i].expr, TypeId::Boolean), unified[i]});
  children.push_back(unified.back());
  return make_case(std::move(children));
}

/// As `max`, it skips NaN if it can.
ExprPtr greatest_item(std::string_view name, MethodOperands operands) {
  ExprPtr greatest = in_zone_of(operands, call_scalar(name, operands));
  if (!greatest->type.is_floating()) return greatest;
  const Operand item{make_column(0, greatest->type)};
  const Operand numbers{make_list_lambda(ExprKind::ListFilter,
                                         {convert(operands[0].expr, LogicalType::list(greatest->type))},
                                         make_not(call_with("isnan", item).expr))};
  return make_coalesce({call_with(name, numbers).expr, greatest});
}

/// SQL's `list_concat` skips a NULL list, and its operator does not.
ExprPtr concatenate_lists(std::string_view /*name*/, MethodOperands operands) {
  return in_zone_of(operands, call_scalar("||", operands));
}

/// `struct_pack` and `struct_update`, in whose result each field keeps its own zone.
ExprPtr build_struct(std::string_view name, MethodOperands operands) {
  const ExprPtr built = call_scalar(name, operands);
  std::vector<Field> fields(built->type.children().begin(), built->type.children().end());
  const auto keep_zones = [&](std::string_view field_name, const LogicalType& type) {
    for (Field& field : fields) {
      if (same_name(field.name, field_name) && field.type.plain() == type.plain())
        field.type = plain_with_zones(type);
    }
  };
  if (name == "struct_update") {
    for (const Field& old : operands[0].expr->type.children()) keep_zones(old.name, old.type);
  }
  for (const Operand& operand : operands) keep_zones(operand.name, operand.expr->type);
  return convert(built, built->type.with_children(std::move(fields)));
}

ExprPtr nan_to_null(std::string_view /*name*/, MethodOperands operands) {
  const ExprPtr& value = operands[0].expr;
  if (!value->type.is_floating()) return value;
  return make_case({call_scalar("isnan", operands), make_constant(Value(value->type)), value});
}

/// `floor` and `ceil`, which in SQL make a DOUBLE of an integer.
ExprPtr to_whole_number(std::string_view name, MethodOperands operands) {
  return operands[0].expr->type.is_integer() ? operands[0].expr : call_scalar(name, operands);
}

ExprPtr magnitude(std::string_view name, MethodOperands operands) {
  return operands[0].expr->type.id() == TypeId::Duration ? call_python_kernel(name, operands)
                                                         : call_scalar(name, operands);
}

Operand first_day_of_1970() { return {make_constant(Value::integer(TypeId::Date, 0))}; }

/// The days or the ticks that a date, a timestamp or a duration is stored as, or else the value itself.
ExprPtr as_ticks(const Operand& value) {
  const LogicalType& type = value.expr->type;
  if (type.id() == TypeId::Date) return call_with("-", value, first_day_of_1970()).expr;
  if (type.id() == TypeId::Duration) {
    const auto per_second = static_cast<int>(kPowersOfTen[type.scale()]);
    return call_with("python whole_units", value, integer_literal(1), integer_literal(per_second)).expr;
  }
  return is_timestamp(type.id()) ? call_with(is_in_nanos(type.id()) ? "epoch_ns" : "epoch_us", value).expr
                                 : value.expr;
}

/// The reverse, for an integer.
ExprPtr from_ticks(const Operand& ticks, const LogicalType& type) {
  if (type.id() == TypeId::Date)
    return call_with("+", first_day_of_1970(), Operand{convert(ticks.expr, TypeId::Integer)}).expr;
  if (type.id() == TypeId::Duration)
    return call_with("python *", Operand{make_constant(Value::integer(type, 1))}, ticks).expr;
  if (type.id() != TypeId::Timestamp && type.id() != TypeId::TimestampNs) return ticks.expr;
  return call_with(is_in_nanos(type.id()) ? "make_timestamp_ns" : "make_timestamp",
                   Operand{convert(ticks.expr, TypeId::BigInt)})
      .expr;
}

/// What a cast is given. Of a value, a NULL of the type that it is cast to, and whether that is strict.
ExprPtr before_cast(std::string_view /*name*/, MethodOperands operands) {
  const LogicalType& target = operands[1].expr->type;
  if (operands[0].expr->type.is_integer()) return from_ticks(operands[0], target);
  if (!target.is_numeric()) return operands[0].expr;
  if (operands[0].expr->type.id() != TypeId::Varchar) return as_ticks(operands[0]);
  return call_with("python plain_number", operands[0], Operand{make_boolean(target.is_integer())},
                   operands[2])
      .expr;
}

/// What clocks show, if it is an instant.
ExprPtr wall_clock(std::string_view name, MethodOperands operands) {
  if (operands[0].expr->type.id() == TypeId::Duration)
    fail(ErrorKind::Binder,
         "A duration has no parts of a date or a time: use dt.total_days or dt.total_seconds");
  return is_zoned(operands[0].expr->type.id()) ? call_python_kernel(name, operands) : operands[0].expr;
}

ExprPtr time_of_day(std::string_view /*name*/, MethodOperands operands) {
  const ExprPtr local = wall_clock("local_time", operands);
  return convert(local, is_in_nanos(local->type.id()) ? TypeId::TimeNs : TypeId::Time);
}

/// A date moves as its midnight does, and is a date again.
ExprPtr move_on_calendar(std::string_view name, MethodOperands operands) {
  const TypeId type = operands[0].expr->type.id();
  if (name == "offset_by" && (is_time(type) || is_span(type))) return call_scalar("+", operands);
  std::vector<Operand> arguments(operands.begin(), operands.end());
  arguments[0] = date_as_timestamp(operands[0]);
  const ExprPtr moved = call_python_kernel(name, arguments);
  return type == TypeId::Date ? convert(moved, TypeId::Date) : moved;
}

/// Of a span, and a unit as seconds and their parts. A moment gives the units since 1970, with their
/// fraction.
ExprPtr count_units(std::string_view name, MethodOperands operands) {
  const ExprPtr& value = operands[0].expr;
  if (!is_span(value->type.id()))
    return call_with("*", call_with("/", call_with("epoch", operands[0]), operands[1]), operands[2]).expr;
  const Operand duration{value->type.id() == TypeId::Duration ? value
                                                              : convert(value, LogicalType::duration(6))};
  return call_python_kernel(name, std::array{duration, operands[1], operands[2]});
}

/// Of text in ISO 8601, and whether the cast is strict. SQL's cast would drop an offset; this gives the time
/// in UTC.
ExprPtr parse_iso_timestamp(std::string_view /*name*/, MethodOperands operands) {
  const ClockScope in_utc({.now = StatementClock::current().now});
  const bool is_strict = operands[1].expr->kind == ExprKind::Constant && operands[1].expr->value.is_true();
  const ExprPtr instant = convert(operands[0].expr, with_column_zone(TypeId::TimestampTz, "UTC"), !is_strict);
  return call_with("python local_time", Operand{instant}).expr;
}

/// The instants, as a column of the zone that the second operand names.
ExprPtr with_zone(const ExprPtr& instants, MethodOperands operands) {
  const Value& name = operands[1].expr->value;
  if (name.is_null() || name.type().id() != TypeId::Varchar)
    fail(ErrorKind::Binder, "A time zone must be a constant");
  return convert(instants,
                 with_column_zone(instants->type.plain(), TimeZone::named(name.as_string()).name()));
}

/// Of a local time, a zone, and what to do where its clocks change.
ExprPtr instant_in_zone(std::string_view name, MethodOperands operands) {
  return with_zone(call_python_kernel(name, operands), operands);
}

/// A time without a zone is one in UTC.
ExprPtr convert_zone(std::string_view /*name*/, MethodOperands operands) {
  if (is_zoned(operands[0].expr->type.id())) return with_zone(operands[0].expr, operands);
  const auto text = [](const char* word) { return Operand{make_constant(Value::string(word))}; };
  return with_zone(call_with("python in_zone", operands[0], text("UTC"), text("raise"), text("raise")).expr,
                   operands);
}

ExprPtr as_timestamp(std::string_view /*name*/, MethodOperands operands) {
  return date_as_timestamp(operands[0]).expr;
}

/// A list as it is, and any other value as a list of one.
ExprPtr as_list(std::string_view /*name*/, MethodOperands operands) {
  if (operands[0].expr->type.id() == TypeId::List) return operands[0].expr;
  return in_zone_of(operands, call_scalar("list_value", operands));
}

/// A value in the type that a quantile of such values has.
ExprPtr as_quantile(std::string_view /*name*/, MethodOperands operands) {
  const Operand value = counting_truths(date_as_timestamp(operands[0]));
  const LogicalType& type = value.expr->type;
  return type.is_numeric() && !type.is_floating() ? convert(value.expr, TypeId::Double) : value.expr;
}

struct PythonMethod {
  std::string_view name;
  size_t fewest_operands;
  ExprPtr (*bind)(std::string_view name, MethodOperands operands);
};

constexpr PythonMethod kPythonMethods[] = {
    {"coalesce", 1, first_not_null},
    {"choose", 3, choose_by_conditions},
    {"nan_to_null", 1, nan_to_null},
    {"struct_pack", 1, build_struct},
    {"struct_update", 1, build_struct},
    {"list_max", 1, greatest_item},
    {"list_concat", 2, concatenate_lists},
    {"floor", 1, to_whole_number},
    {"ceil", 1, to_whole_number},
    {"abs", 1, magnitude},
    {"before_cast", 3, before_cast},
    {"upper", 1, call_python_kernel},
    {"lower", 1, call_python_kernel},
    {"local_time", 1, wall_clock},
    {"time", 1, time_of_day},
    {"truncate", 3, move_on_calendar},
    {"offset_by", 2, move_on_calendar},
    {"month_end", 1, move_on_calendar},
    {"whole_units", 3, count_units},
    {"at_local_time", 2, move_on_calendar},
    {"in_zone", 4, instant_in_zone},
    {"convert_zone", 2, convert_zone},
    {"as_timestamp", 1, as_timestamp},
    {"as_list", 1, as_list},
    {"between_values", 1, as_quantile},
    {"iso_timestamp", 2, parse_iso_timestamp},
    {"strftime", 2, call_python_kernel},
    {"strptime", 2, call_python_kernel},
    {"try_strptime", 2, call_python_kernel},
};

}  // namespace

ExprPtr call_python_method(std::string_view name, std::span<const Operand> operands) {
  if (name.find_first_not_of("+-*/%&|^~<=>") == std::string_view::npos)
    return call_python_operator(name, operands);
  const auto* method = std::ranges::find(kPythonMethods, name, &PythonMethod::name);
  if (method == std::end(kPythonMethods)) return in_zone_of(operands, call_scalar(name, operands));
  if (operands.size() < method->fewest_operands)
    fail(ErrorKind::Binder, "{} cannot have {} operands", name, operands.size());
  return method->bind(name, operands);
}

size_t copies_of_operands(std::string_view name) {
  return name == "//" || name == "%" ? 8 : name == "nan_to_null" || name == "list_max" ? 2 : 1;
}

}  // namespace thresher
