// Lists of numbers as points and directions.

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/row_kernel.h"

namespace thresher {
namespace {

enum class Measure : uint8_t { Distance, Product, NegativeProduct, Cosine, CosineDistance };

template <typename T>
std::optional<T> measure_pair(Measure measure, const Vector& left_lists, const Vector& right_lists,
                              size_t row) {
  const NestedEntry left = left_lists.at<NestedEntry>(row);
  const NestedEntry right = right_lists.at<NestedEntry>(row);
  if (left.length != right.length)
    fail(ErrorKind::InvalidInput, "The lists must have one length, not {} and {}", left.length, right.length);
  const Vector& xs = left_lists.children()[0];
  const Vector& ys = right_lists.children()[0];
  T squared_distance = 0, product = 0, left_norm = 0, right_norm = 0;
  for (uint32_t i = 0; i < left.length; ++i) {
    if (xs.is_null(left.row + i) || ys.is_null(right.row + i))
      fail(ErrorKind::InvalidInput, "A list of coordinates cannot hold a NULL");
    const T x = xs.at<T>(left.row + i);
    const T y = ys.at<T>(right.row + i);
    squared_distance += (x - y) * (x - y);
    product += x * y;
    left_norm += x * x;
    right_norm += y * y;
  }
  if (measure == Measure::Distance) return std::sqrt(squared_distance);
  if (measure < Measure::Cosine) return measure == Measure::Product ? product : -product;
  if (left.length == 0) return std::nullopt;
  const T cosine = std::clamp<T>(product / std::sqrt(left_norm * right_norm), -1, 1);
  return measure == Measure::Cosine ? cosine : 1 - cosine;
}

template <typename T>
ScalarKernel measure_kernel(Measure measure) {
  return [measure](std::span<const Vector> arguments, size_t count, Vector& result) {
    ResultRows<std::optional<T>> out(result, count);
    for (size_t row = 0; row < count; ++row)
      out.set(row, measure_pair<T>(measure, arguments[0], arguments[1], row));
  };
}

Overload measuring(Measure measure) {
  return [measure](ScalarFunction& call) {
    if (call.arguments.size() != 2 || !match_lists(call)) return false;
    const LogicalType item = item_type(call.parameter_types[0]);
    const bool is_float = item.id() == TypeId::Float;
    call.result_type = is_float ? TypeId::Float : TypeId::Double;
    call.parameter_types.assign(2, LogicalType::list(call.result_type));
    call.kernel = is_float ? measure_kernel<float>(measure) : measure_kernel<double>(measure);
    call.can_fail = true;
    return item.is_numeric() || item.id() == TypeId::Null;
  };
}

}  // namespace

void add_distance_functions(FunctionTable& table) {
  table.add({"list_distance", "array_distance", "<->"}, measuring(Measure::Distance))
      .doc("a, b", "The Euclidean distance between two points.", "list_distance([0, 0], [3, 4])", "5.0");
  table
      .add({"list_inner_product", "list_dot_product", "array_inner_product", "array_dot_product"},
           measuring(Measure::Product))
      .doc("a, b", "The sum of the products of the items.", "list_inner_product([1, 2], [3, 4])", "11.0");
  table.add({"list_negative_inner_product", "list_negative_dot_product"}, measuring(Measure::NegativeProduct))
      .doc("a, b", "The negation of that.", "list_negative_inner_product([1, 2], [3, 4])", "-11.0");
  table.add({"list_cosine_similarity", "array_cosine_similarity"}, measuring(Measure::Cosine))
      .doc("a, b", "The cosine of the angle between two directions.",
           "list_cosine_similarity([3, 4], [1, 0])", "0.6");
  table.add({"list_cosine_distance", "array_cosine_distance", "<=>"}, measuring(Measure::CosineDistance))
      .doc("a, b", "1 minus that.", "list_cosine_distance([3, 4], [1, 0])", "0.4");
}

}  // namespace thresher
