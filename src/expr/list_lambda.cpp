// A lambda's body runs on batches of items, whatever lists they belong to.

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "expr/evaluator.h"
#include "expr/prepared_node.h"
#include "functions/nested/list_rows.h"
#include "kernels/column_builder.h"
#include "kernels/take.h"

namespace thresher {
namespace {

class Body {
 public:
  Body(const ExprPtr& body, size_t column_count) : projection_({body}, first_columns(column_count)) {}

  /// The value for each row of the parameters, with the captured values of the given rows.
  Vector operator()(std::vector<Vector> parameters, std::span<const Vector> captures, const uint32_t* rows,
                    size_t count) {
    for (const Vector& capture : captures)
      parameters.push_back(capture.is_constant() ? capture : taken(capture, {rows, count}));
    std::vector<Vector> results;
    projection_.evaluate(parameters, count, results);
    return results[0];
  }

 private:
  static Layout first_columns(size_t count) {
    Layout layout(count);
    std::iota(layout.begin(), layout.end(), 0);
    return layout;
  }

  Projection projection_;
};

/// Calls `visit(items, values)` with the body's values for each batch of items.
template <typename Visit>
void evaluate_items(Body& body, const Vector& lists, std::span<const Vector> captures, size_t count,
                    Visit visit) {
  for (ListItems items = items_of(lists, count); items.next();) {
    Vector positions;
    auto* position = positions.reset<int64_t>(TypeId::BigInt, items.size());
    for (size_t i = 0; i < items.size(); ++i)
      position[i] = items.rows()[i] - lists.at<NestedEntry>(items.places()[i]).row + 1;
    visit(items, body({taken(lists.children()[0], {items.rows(), items.size()}), positions}, captures,
                      items.places(), items.size()));
  }
}

void transform(Body& body, std::span<const Vector> arguments, size_t count, Vector& result) {
  const Vector lists = nulls_as_empty(arguments[0], count);
  ColumnBuilder transformed(item_type(result.type()));
  evaluate_items(body, lists, arguments.subspan(1), count, [&](const ListItems& items, const Vector& values) {
    transformed.append(values, Rows::all(items.size()));
  });
  make_lists_like(lists, count, transformed.finish(), result);
  propagate_nulls(arguments[0], count, result);
}

void filter(Body& body, std::span<const Vector> arguments, size_t count, Vector& result) {
  const Vector lists = nulls_as_empty(arguments[0], count);
  ListWriter kept(result, count);
  evaluate_items(body, lists, arguments.subspan(1), count, [&](const ListItems& items, const Vector& truths) {
    for (size_t i = 0; i < items.size(); ++i) {
      if (!truths.is_null(i) && truths.at<uint8_t>(i) != 0) kept.add(items.places()[i], items.rows()[i]);
    }
  });
  kept.finish(lists.children()[0]);
  propagate_nulls(arguments[0], count, result);
}

/// A counting sort, whose time is within that of reading the longest list.
Array<uint32_t> by_falling_length(const Vector& lists, const Array<uint32_t>& rows) {
  const auto length = [&](uint32_t row) { return lists.at<NestedEntry>(row).length; };
  uint32_t longest = 0;
  for (const uint32_t row : rows) longest = std::max(longest, length(row));
  Array<uint32_t> starts(size_t{longest} + 1, 0);
  for (const uint32_t row : rows) ++starts[longest - length(row)];
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), uint32_t{0});
  Array<uint32_t> sorted(rows.size());
  for (const uint32_t row : rows) sorted[starts[longest - length(row)]++] = row;
  return sorted;
}

/// Takes one step in all the lists at once. They are put in order of falling length, so that those that go on
/// are always the first.
void reduce(Body& body, bool has_initial, std::span<const Vector> arguments, size_t count, Vector& result) {
  const Vector& lists = arguments[0];
  const auto list_at = [&](uint32_t row) { return lists.at<NestedEntry>(row); };
  Array<uint32_t> rows;
  for (uint32_t row = 0; row < count; ++row) {
    if (lists.is_null(row)) continue;
    if (!has_initial && list_at(row).length == 0)
      fail(ErrorKind::InvalidInput, "Cannot reduce an empty list without an initial value");
    rows.push_back(row);
  }
  rows = by_falling_length(lists, rows);
  const auto items_at = [&](uint32_t step, size_t active) {
    const Array<uint32_t> items(active);
    for (size_t i = 0; i < active; ++i) items[i] = list_at(rows[i]).row + step;
    return taken(lists.children()[0], items);
  };

  ColumnBuilder finished(result.type());
  Array<uint32_t> places(count, kNoRow);
  size_t active = rows.size();
  Vector sums = active == 0 ? Vector() : has_initial ? taken(arguments[1], rows) : items_at(0, active);
  for (uint32_t step = has_initial ? 0 : 1; active > 0; ++step) {
    const size_t were_active = active;
    while (active > 0 && list_at(rows[active - 1]).length <= step) --active;
    for (size_t i = active; i < were_active; ++i)
      places[rows[i]] = static_cast<uint32_t>(finished.size() + i - active);
    if (active < were_active)
      finished.append_all(sums.window(active, were_active - active), were_active - active);
    if (active == 0) break;
    Vector position;
    *position.reset<int64_t>(TypeId::BigInt, 1) = int64_t{step} + 1;
    position.make_constant();
    // A copy, or each step would keep the strings of all earlier ones alive.
    ColumnBuilder next(result.type());
    next.append(body({sums, items_at(step, active), position}, arguments.subspan(has_initial ? 2 : 1),
                     rows.data(), active),
                Rows::all(active));
    sums = next.finish();
  }
  pick_child_rows(finished.finish(), places, result);
}

}  // namespace

ScalarKernel list_lambda_kernel(const Expr& expr) {
  const auto body = std::make_shared<Body>(expr.body, expr.children.size() + 2);
  return [body, kind = expr.kind](std::span<const Vector> arguments, size_t count, Vector& result) {
    if (kind == ExprKind::ListTransform) return transform(*body, arguments, count, result);
    if (kind == ExprKind::ListFilter) return filter(*body, arguments, count, result);
    reduce(*body, kind == ExprKind::ListFold, arguments, count, result);
  };
}

}  // namespace thresher
