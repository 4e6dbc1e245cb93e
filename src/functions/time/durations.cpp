// A DataFrame's arithmetic on durations. Unlike an interval, a duration is time that passes, whatever the
// calendar.

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "functions/function_table.h"
#include "functions/python_families.h"
#include "functions/row_kernel.h"
#include "types/calendar.h"
#include "types/temporal_types.h"
#include "types/value_text.h"

namespace thresher {

namespace {

bool is_duration(const Argument& argument) { return argument.type.id() == TypeId::Duration; }

/// The decimal places of a second that a time, a timestamp or a duration counts.
int tick_scale(const LogicalType& type) {
  return type.id() == TypeId::Duration ? type.scale() : is_in_nanos(type.id()) ? 9 : 6;
}

/// Completes a call that takes its arguments as they are, and may overflow.
bool bind_ticks(ScalarFunction& call, const LogicalType& result, ScalarKernel kernel) {
  take_arguments_as_they_are(call);
  call.result_type = result;
  call.kernel = std::move(kernel);
  call.can_fail = true;
  return true;
}

int64_t checked_ticks(Int128 ticks, const LogicalType& operand_type, int64_t operand) {
  if (const auto fitting = finite_ticks(ticks)) return *fitting;
  fail(ErrorKind::OutOfRange, "Overflow in arithmetic on {}: the result is out of range",
       value_text(Value::integer(operand_type, operand)));
}

/// A timestamp or a duration, moved by a duration that is cut to its unit.
bool bind_elapse(ScalarFunction& call, int64_t sign) {
  if (call.arguments.size() != 2 || !is_duration(call.arguments[1])) return false;
  const LogicalType type = call.arguments[0].type;
  if (!is_timestamp(type.id()) && type.id() != TypeId::Duration) return false;
  const int finer_by = tick_scale(type) - tick_scale(call.arguments[1].type);
  const auto factor = sign * static_cast<int64_t>(kPowersOfTen[std::max(finer_by, 0)]);
  const auto divisor = static_cast<int64_t>(kPowersOfTen[std::max(-finer_by, 0)]);
  return bind_ticks(call, type, row_kernel([=](int64_t ticks, int64_t duration) {
                      if (!is_finite_time(ticks)) return ticks;
                      return checked_ticks(
                          ticks + Int128{divisor == 1 ? duration : duration / divisor} * factor, type, ticks);
                    }));
}

/// Between two times or timestamps of one type.
bool bind_elapsed(ScalarFunction& call) {
  if (call.arguments.size() != 2) return false;
  const LogicalType type = call.arguments[0].type;
  if (type != call.arguments[1].type || (!is_timestamp(type.id()) && !is_time(type.id()))) return false;
  return bind_ticks(
      call, LogicalType::duration(tick_scale(type)), row_kernel([=](int64_t left, int64_t right) {
        if (!is_finite_time(left) || !is_finite_time(right))
          fail(ErrorKind::OutOfRange, "The time from or to an infinite timestamp is no duration");
        return checked_ticks(Int128{left} - right, type, left);
      }));
}

/// Rounds toward zero, and gives NULL for NaN and the infinities.
std::optional<int64_t> whole_ticks(double ticks, const LogicalType& operand_type, int64_t operand) {
  if (!std::isfinite(ticks)) return std::nullopt;
  return checked_ticks(static_cast<Int128>(std::clamp(ticks, -0x1p64, 0x1p64)), operand_type, operand);
}

/// A duration times or over a number.
bool bind_duration_scaling(ScalarFunction& call, bool divides) {
  if (call.arguments.size() != 2 || !is_duration(call.arguments[0]) || !call.arguments[1].type.is_numeric())
    return false;
  const LogicalType type = call.arguments[0].type;
  const ScalarKernel by_integer = row_kernel([=](int64_t ticks, int64_t number) -> std::optional<int64_t> {
    if (!divides) return checked_ticks(Int128{ticks} * number, type, ticks);
    if (number == 0) return std::nullopt;
    const Int128 sign = number < 0 ? -1 : 1;
    return checked_ticks(floor_divide(sign * ticks, sign * number), type, ticks);
  });
  const ScalarKernel by_fraction = row_kernel([=](int64_t ticks, double number) {
    const auto length = static_cast<double>(ticks);
    return whole_ticks(divides ? length / number : length * number, type, ticks);
  });
  const bool is_integer = call.arguments[1].type.is_integer();
  bind_ticks(call, type, is_integer ? by_integer : by_fraction);
  call.parameter_types[1] = is_integer ? TypeId::BigInt : TypeId::Double;
  return true;
}

bool bind_duration_ratio(ScalarFunction& call) {
  if (call.arguments.size() != 2 || !is_duration(call.arguments[0]) ||
      call.arguments[0].type != call.arguments[1].type)
    return false;
  return bind_ticks(call, TypeId::Double, row_kernel([](int64_t left, int64_t right) {
                      return static_cast<double>(left) / static_cast<double>(right);
                    }));
}

bool bind_duration_magnitude(ScalarFunction& call) {
  if (call.arguments.size() != 1 || !is_duration(call.arguments[0])) return false;
  const LogicalType type = call.arguments[0].type;
  return bind_ticks(call, type, row_kernel([=](int64_t ticks) {
                      return checked_ticks(ticks < 0 ? -Int128{ticks} : ticks, type, ticks);
                    }));
}

/// The whole units in a duration, rounded toward zero. A unit is so many seconds, divided into so many parts.
bool bind_whole_units(ScalarFunction& call) {
  if (call.arguments.size() != 3 || !is_duration(call.arguments[0]) ||
      !match_parameters(call, {call.arguments[0].type, TypeId::Integer, TypeId::Integer}))
    return false;
  const Int128 seconds = constant_argument(call, 1, "unit").as_integer();
  const Int128 parts = constant_argument(call, 2, "unit").as_integer();
  if (seconds <= 0 || parts <= 0) return false;
  const LogicalType type = call.arguments[0].type;
  const Int128 ticks_per_unit = seconds * kPowersOfTen[type.scale()];
  call.result_type = TypeId::BigInt;
  call.can_fail = parts > ticks_per_unit;
  if (call.can_fail) {
    call.kernel = row_kernel([type, factor = parts / ticks_per_unit](int64_t ticks) {
      return checked_ticks(ticks * factor, type, ticks);
    });
  } else {
    call.kernel = row_kernel(
        [unit = static_cast<int64_t>(ticks_per_unit / parts)](int64_t ticks) { return ticks / unit; });
  }
  return true;
}

}  // namespace

void add_python_duration_functions(FunctionTable& table) {
  table.add({"python +"}, [](ScalarFunction& call) { return bind_elapse(call, 1); });
  table.add({"python -"}, [](ScalarFunction& call) { return bind_elapse(call, -1) || bind_elapsed(call); });
  table.add({"python *"}, [](ScalarFunction& call) { return bind_duration_scaling(call, false); });
  table.add({"python /"}, [](ScalarFunction& call) {
    return bind_duration_scaling(call, true) || bind_duration_ratio(call);
  });
  table.add({"python abs"}, bind_duration_magnitude);
  table.add({"python whole_units"}, bind_whole_units);
}

}  // namespace thresher
