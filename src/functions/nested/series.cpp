// range and generate_series as lists.

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/time/zoned.h"
#include "types/calendar.h"

namespace thresher {
namespace {

Int128 series_length(int64_t start, int64_t stop, int64_t step, bool includes_stop) {
  if (step == 0) return 0;
  const int sign = step < 0 ? -1 : 1;
  const Int128 distance = (Int128{stop} - start) * sign - (includes_stop ? 0 : 1);
  return distance < 0 ? 0 : distance / (Int128{step} * sign) + 1;
}

void add_series(size_t row, int64_t start, int64_t stop, int64_t step, bool includes_stop,
                ListBuilder<int64_t>& lists) {
  auto next = static_cast<uint64_t>(start);
  for (int64_t& item : lists.extend(row, series_length(start, stop, step, includes_stop)))
    item = static_cast<int64_t>(std::exchange(next, next + step));
}

bool bind_integers(ScalarFunction& call) {
  const size_t arity = call.arguments.size();
  call.result_type = LogicalType::list(TypeId::BigInt);
  call.can_fail = true;
  call.kernel = [arity, includes_stop = call.name != "range"](std::span<const Vector> arguments, size_t count,
                                                              Vector& result) {
    ListBuilder<int64_t> lists(result, count);
    for (size_t row = 0; row < count; ++row) {
      add_series(row, arity > 1 ? arguments[0].at<int64_t>(row) : 0,
                 arguments[arity > 1 ? 1 : 0].at<int64_t>(row), arity > 2 ? arguments[2].at<int64_t>(row) : 1,
                 includes_stop, lists);
    }
    lists.set_items(lists.items());
  };
  return arity >= 1 && arity <= 3 && match_parameters(call, std::vector<LogicalType>(arity, TypeId::BigInt));
}

/// Each moment is a step after the one before, so a day that a short month cut stays cut.
void add_moment_steps(size_t row, int64_t start, int64_t stop, Interval step, TimeZone zone,
                      bool includes_stop, ListBuilder<int64_t>& lists) {
  const bool rises = step.months > 0 || step.days > 0 || step.micros > 0;
  const bool falls = step.months < 0 || step.days < 0 || step.micros < 0;
  if (rises && falls) fail(ErrorKind::InvalidInput, "The parts of a series' step must have one sign");
  if (!is_finite_time(start) || !is_finite_time(stop))
    fail(ErrorKind::InvalidInput, "A series cannot be infinite");
  if (step.months == 0 && step.days == 0)
    return add_series(row, start, stop, step.micros, includes_stop, lists);
  for (std::optional<int64_t> next = start;
       next && (*next == stop ? includes_stop : (*next < stop) == rises);) {
    lists.add(row, *next);
    const int64_t last = *std::exchange(next, add_interval(*next, step, zone));
    // A zone may skip a whole day, and stepping back into it would then make no progress.
    if (next == last) next = add_interval(last, step);
  }
}

bool bind_moments(ScalarFunction& call) {
  if (!match_timestamps(call, {TypeId::Timestamp, TypeId::Timestamp, TypeId::Interval})) return false;
  call.result_type = LogicalType::list(call.parameter_types[0]);
  call.can_fail = true;
  call.kernel = [zone = zone_of(call, 0), includes_stop = call.name != "range"](
                    std::span<const Vector> arguments, size_t count, Vector& result) {
    ListBuilder<int64_t> lists(result, count);
    for (size_t row = 0; row < count; ++row) {
      add_moment_steps(row, arguments[0].at<int64_t>(row), arguments[1].at<int64_t>(row),
                       arguments[2].at<Interval>(row), zone, includes_stop, lists);
    }
    lists.set_items(lists.items());
  };
  return true;
}

bool bind_series(ScalarFunction& call) { return bind_integers(call) || bind_moments(call); }

}  // namespace

void add_series_functions(FunctionTable& table) {
  table.add({"range"}, bind_series)
      .doc("[start,] stop [, step]",
           "The integers or timestamps from `start`, or 0, up to but without `stop`.", "range(2, 8, 3)",
           "[2, 5]");
  table.add({"generate_series"}, bind_series)
      .doc("[start,] stop [, step]", "The same with `stop`.", "generate_series(2, 8, 3)", "[2, 5, 8]");
}

}  // namespace thresher
