// Lists of numbers as points and directions.

#include <algorithm>
#include <cmath>

#include <array>
#include <bit>
#include <numeric>
#include "base/error.h"
#include "functions/families.h"
#include "functions/function_table.h"
#include "functions/nested/list_rows.h"
#include "functions/row_kernel.h"
#include "kernels/simd_target.h"
#include "kernels/take.h"

namespace thresher {
namespace {

enum class Measure : uint8_t { Distance, Product, NegativeProduct, Cosine, CosineDistance };

/// The coordinates of a list, which are copied to `scratch` unless they lie in a row.
template <typename T>
std::span<const T> coordinates(const Vector& lists, size_t row, Vector& scratch) {
  const NestedEntry list = lists.at<NestedEntry>(row);
  const Vector& items = lists.children()[0];
  if (list.length == 0) return {};
  if (items.is_flat() && !items.may_have_nulls()) return {items.values<T>() + list.row, list.length};
  if (items.is_flat()) {
    scratch = items.entries(list.row, list.length);
  } else {
    const Array<uint32_t> rows(list.length);
    std::iota(rows.begin(), rows.end(), list.row);
    take(items, rows.data(), list.length, scratch);
  }
  if (scratch.may_have_nulls()) fail(ErrorKind::InvalidInput, "A list of coordinates cannot hold a NULL");
  return {scratch.values<T>(), list.length};
}

/// Sums that do not wait for one another, in four of the widest registers.
template <typename T>
constexpr size_t kSumLanes = 256 / sizeof(T);

/// The sum of `term(x, y)` over the pairs. It adds in the same order on every processor.
template <typename T, typename Term>
T sum_over_pairs(std::span<const T> xs, std::span<const T> ys, Term term) {
  constexpr size_t kLanes = kSumLanes<T>;
  const size_t whole = xs.size() / kLanes * kLanes;
  T total = whole == 0 ? 0 : run_for_cpu([=, x = xs.data(), y = ys.data()] {
    std::array<T, kLanes> sums{};
    for (size_t first = 0; first < whole; first += kLanes) {
#pragma unroll
      for (size_t lane = 0; lane < kLanes; ++lane) sums[lane] += term(x[first + lane], y[first + lane]);
    }
#pragma unroll
    for (size_t half = kLanes / 2; half > 0; half /= 2) {
      for (size_t lane = 0; lane < half; ++lane) sums[lane] += sums[half + lane];
    }
    return sums[0];
  });
  for (size_t i = whole; i < xs.size(); ++i) total += term(xs[i], ys[i]);
  return total;
}

template <typename T>
T product_of(std::span<const T> xs, std::span<const T> ys) {
  return sum_over_pairs(xs, ys, std::multiplies<T>());
}

/// For points of fewer coordinates than there are lanes. One loop has one exit to mispredict, and not three.
template <typename T>
T short_cosine(std::span<const T> xs, std::span<const T> ys) {
  T product = 0;
  std::array<T, 2> norms{};
  for (size_t i = 0; i < xs.size(); ++i) {
    product += xs[i] * ys[i];
    norms[0] += xs[i] * xs[i];
    norms[1] += ys[i] * ys[i];
  }
  return product / std::sqrt(norms[0] * norms[1]);
}

/// Asks the memory for what follows a long point, which is most often a later row's. The processor's own
/// prefetching starts anew on each page, and a point is a large part of one.
template <typename T>
void prefetch_after(std::span<const T> point) {
  constexpr size_t kLineBytes = 64;
  constexpr size_t kBytesAhead = 4096;
  const auto start = reinterpret_cast<uintptr_t>(point.data()) + kBytesAhead;
  for (size_t byte = 0; byte + kLineBytes <= point.size_bytes(); byte += kLineBytes)
    __builtin_prefetch(std::bit_cast<const void*>(start + byte), 0, 2);
}

template <typename T>
ScalarKernel measure_kernel(Measure measure) {
  return [measure](std::span<const Vector> arguments, size_t count, Vector& result) {
    ResultRows<std::optional<T>> out(result, count);
    std::array<Vector, 2> scratch;
    std::array<std::span<const T>, 2> points;
    std::array<T, 2> norms{};
    for (size_t row = 0; row < count; ++row) {
      for (size_t side = 0; side < 2; ++side) {
        if (row > 0 && arguments[side].is_constant()) continue;
        points[side] = coordinates<T>(arguments[side], row, scratch[side]);
        prefetch_after(points[side]);
        if (measure >= Measure::Cosine && points[side].size() >= kSumLanes<T>)
          norms[side] = product_of(points[side], points[side]);
      }
      const auto [xs, ys] = points;
      if (xs.size() != ys.size())
        fail(ErrorKind::InvalidInput, "The lists must have one length, not {} and {}", xs.size(), ys.size());
      if (measure == Measure::Distance) {
        out.set(row, std::sqrt(sum_over_pairs(xs, ys, [](T x, T y) { return (x - y) * (x - y); })));
      } else if (measure < Measure::Cosine) {
        const T product = product_of(xs, ys);
        out.set(row, measure == Measure::Product ? product : -product);
      } else {
        const T ratio = xs.size() < kSumLanes<T> ? short_cosine(xs, ys)
                                                 : product_of(xs, ys) / std::sqrt(norms[0] * norms[1]);
        const T cosine = std::clamp<T>(ratio, -1, 1);
        out.set(row,
                xs.empty() ? std::nullopt : std::optional(measure == Measure::Cosine ? cosine : 1 - cosine));
      }
    }
  };
}

template <typename T>
void cross_product_kernel(std::span<const Vector> arguments, size_t count, Vector& result) {
  Vector items;
  T* out = items.reset<T>(item_type(result.type()), 3 * count);
  auto* lists = result.reset<NestedEntry>(result.type(), count);
  std::array<Vector, 2> scratch;
  for (uint32_t row = 0; row < count; ++row) {
    const std::span<const T> x = coordinates<T>(arguments[0], row, scratch[0]);
    const std::span<const T> y = coordinates<T>(arguments[1], row, scratch[1]);
    for (size_t i = 0; i < 3; ++i) *out++ = x[(i + 1) % 3] * y[(i + 2) % 3] - x[(i + 2) % 3] * y[(i + 1) % 3];
    lists[row] = {3 * row, {3}};
  }
  result.set_children({std::move(items)});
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

bool bind_cross_product(ScalarFunction& call) {
  if (!measuring(Measure::Product)(call)) return false;
  call.kernel =
      call.result_type.id() == TypeId::Float ? cross_product_kernel<float> : cross_product_kernel<double>;
  call.result_type = call.parameter_types[0].with_refinement({.array_size = 3});
  call.parameter_types.assign(2, call.result_type);
  return true;
}

}  // namespace

void add_distance_functions(FunctionTable& table) {
  table.add({"list_distance", "array_distance", "<->"}, measuring(Measure::Distance))
      .doc("a, b", "The Euclidean distance between two points.", "list_distance([0, 0], [3, 4])", "5.0");
  table
      .add({"list_inner_product", "list_dot_product", "array_inner_product", "array_dot_product"},
           measuring(Measure::Product))
      .doc("a, b", "The sum of the products of the items.", "list_inner_product([1, 2], [3, 4])", "11.0");
  table
      .add({"list_negative_inner_product", "list_negative_dot_product", "array_negative_inner_product",
            "array_negative_dot_product"},
           measuring(Measure::NegativeProduct))
      .doc("a, b", "The negation of that.", "list_negative_inner_product([1, 2], [3, 4])", "-11.0");
  table.add({"list_cosine_similarity", "array_cosine_similarity"}, measuring(Measure::Cosine))
      .doc("a, b", "The cosine of the angle between two directions.",
           "list_cosine_similarity([3, 4], [1, 0])", "0.6");
  table.add({"list_cosine_distance", "array_cosine_distance", "<=>"}, measuring(Measure::CosineDistance))
      .doc("a, b", "1 minus that.", "list_cosine_distance([3, 4], [1, 0])", "0.4");
  table.add({"array_cross_product"}, bind_cross_product)
      .doc("a, b", "The cross product of two arrays of three numbers.",
           "array_cross_product([1, 0, 0], [0, 1, 0])", "[0.0, 0.0, 1.0]");
}

}  // namespace thresher
