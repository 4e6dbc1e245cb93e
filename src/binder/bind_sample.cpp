#include <cmath>

#include "base/error.h"
#include "binder/expression_binder.h"
#include "binder/relations.h"
#include "binder/windowing.h"
#include "functions/cast.h"

namespace thresher {

namespace {

double bind_number(const syntax::Expression& expression, double most, const Environment& environment) {
  const Value value = cast_value(bind_constant(expression, "a sample", environment), TypeId::Double);
  if (value.is_null() || std::isnan(value.as_double()) || value.as_double() < 0 || value.as_double() > most) {
    fail_at(expression.offset, ErrorKind::Binder, "A sample needs a number from 0 to {} here", most);
  }
  return value.as_double();
}

}  // namespace

/// Each row draws a lot from 0 to 1, and those with the lowest are kept.
BoundTable bind_sample(const syntax::Sample& sample, const Environment& environment) {
  constexpr double kLargest = 1e18;
  BoundTable table = bind_table(*sample.source, environment);
  const double size = bind_number(*sample.size, sample.is_percentage ? 100 : kLargest, environment);
  const auto number = [](double value) { return make_constant(Value::floating(TypeId::Double, value)); };
  IdSource& ids = environment.statement.ids();

  Definition lot{ids.column(TypeId::Double, "lot")};
  if (sample.seed) {
    const PlanColumn place = ids.column(TypeId::BigInt, "place");
    table.plan = number_rows(std::move(table.plan), place);
    const ExprPtr hash =
        make_call("hash", {number(bind_number(*sample.seed, kLargest, environment)), place.reference()});
    lot.expr = make_call("/", {make_cast(hash, TypeId::Double), number(0x1.0000000000001p64)});
  } else {
    lot.expr = make_call("random", {});
  }
  table.plan = make_project(std::move(table.plan), {lot});
  if (sample.is_percentage) {
    table.plan = make_filter(std::move(table.plan),
                             {make_compare(Comparison::Less, lot.column.reference(), number(size / 100))});
  } else {
    table.plan =
        make_limit(make_sort(std::move(table.plan), {{lot.column.reference()}}), static_cast<uint64_t>(size));
  }
  return table;
}

}  // namespace thresher
