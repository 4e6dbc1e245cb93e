#include "functions/cast/child_cast.h"

#include "functions/nested_vectors.h"
#include "kernels/select.h"
#include "kernels/take.h"

namespace thresher {

Vector ChildCast::operator()(const Vector& child, const uint32_t* rows, size_t count) const {
  Vector source;
  if (child.is_flat() && rows == identity_indices()) {
    source = child.entries(0, count);
  } else {
    take(child, rows, count, source);
  }
  const Array<uint32_t> scratch(count);
  const Rows valid =
      source.may_have_nulls() ? valid_rows(source, Rows::all(count), scratch.data()) : Rows::all(count);
  if (valid.count == 0) return Vector::null_constant(to_);
  Vector dense;
  Vector converted(to_);
  cast_.kernel({&gathered(source, valid, dense), 1}, valid.count, converted);
  if (valid.count == count) return converted;
  Array<uint32_t> places(count, kNoRow);
  for (uint32_t i = 0; i < valid.count; ++i) places[valid[i]] = i;
  Vector spread(to_);
  pick_child_rows(converted, places, spread);
  return spread;
}

Cast chain_casts(const Cast& first, const LogicalType& middle, const ChildCast& second) {
  const auto kernel = [=](std::span<const Vector> arguments, size_t count, Vector& result) {
    Vector halfway(middle);
    first.kernel(arguments, count, halfway);
    result = second(halfway, identity_indices(), count);
  };
  return {kernel, first.can_fail || second.can_fail()};
}

}  // namespace thresher
