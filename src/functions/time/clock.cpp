// The time at which the statement began.

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/time/zoned.h"
#include "types/calendar.h"

namespace thresher {

namespace {

Overload reading(TypeId type) {
  return [type](ScalarFunction& call) {
    const int64_t local = local_time_of(call.clock.now, call.clock.zone);
    const int64_t value = type == TypeId::TimestampTz ? call.clock.now
                          : type == TypeId::Date      ? day_of_timestamp(local)
                          : type == TypeId::Time      ? floor_modulo(local, kMicrosPerDay)
                                                      : local;
    call.result_type = type;
    call.kernel = constant_kernel(Value::integer(type, value));
    return call.arguments.empty();
  };
}

}  // namespace

void add_clock_functions(FunctionTable& table) {
  table
      .add({"now", "current_timestamp", "get_current_timestamp", "transaction_timestamp"},
           reading(TypeId::TimestampTz))
      .doc("", "The instant at which the statement began.", "now() > TIMESTAMPTZ '2020-01-01'", "true");
  table.add({"today", "current_date"}, reading(TypeId::Date))
      .doc("", "Its date, in the `TimeZone`.", "today() = now()::DATE", "true");
  table.add({"current_localtimestamp", "localtimestamp"}, reading(TypeId::Timestamp))
      .doc("", "Its date and time there.", "current_localtimestamp() = now()::TIMESTAMP", "true");
  table.add({"current_localtime", "localtime"}, reading(TypeId::Time))
      .doc("", "Its time there.", "typeof(current_localtime())", "TIME");
}

}  // namespace thresher
