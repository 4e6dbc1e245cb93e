#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "binder/expression_binder.h"
#include "binder/named_arguments.h"
#include "binder/relations.h"
#include "binder/windowing.h"
#include "functions/aggregate_function.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

/// Turns the distances of a RANGE frame into the values that the sort key has at its bounds.
void measure_range(WindowNode::Frame& frame, const std::vector<SortNode::Key>& order_by) {
  if (order_by.size() != 1) fail(ErrorKind::Binder, "RANGE with a distance needs exactly one ORDER BY key");
  ExprPtr key = order_by[0].expr;
  // A bound may lie outside the key's own type.
  if (key->type.is_integer())
    key = convert(key, key->type.width() < sizeof(int64_t) ? TypeId::BigInt : TypeId::HugeInt);
  std::vector<Operand> values{{key}};
  for (const WindowNode::Bound* bound : {&frame.start, &frame.end}) {
    if (!bound->value) continue;
    const bool subtracts = (bound->kind == FrameBound::Preceding) != order_by[0].descending;
    const ExprPtr distance =
        bound->value->type.id() == TypeId::Varchar ? convert(bound->value, TypeId::Interval) : bound->value;
    values.push_back({call_scalar(subtracts ? "-" : "+", std::array{Operand{key}, Operand{distance}})});
  }
  const ExprList unified = unify(values, "a RANGE frame");
  frame.range_key = unified[0];
  if (frame.start.value) frame.start.value = unified[1];
  if (frame.end.value) frame.end.value = unified.back();
}

WindowNode::Frame bind_frame(const syntax::Window::Frame& written, const std::vector<SortNode::Key>& order_by,
                             ExpressionBinder& binder) {
  WindowNode::Frame frame{.unit = written.unit, .exclusion = written.exclusion};
  const auto bind_bound = [&](const syntax::Window::Bound& bound, FrameBound unbounded) -> WindowNode::Bound {
    // Without an order, all rows are peers.
    if (bound.kind == FrameBound::CurrentRow && order_by.empty() && frame.unit != FrameUnit::Rows)
      return {unbounded};
    if (!bound.distance) return {bound.kind};
    const ExprPtr distance = binder.bind(*bound.distance).expr;
    return {bound.kind, frame.unit == FrameUnit::Range ? distance : convert(distance, TypeId::BigInt)};
  };
  frame.start = bind_bound(written.start, FrameBound::UnboundedPreceding);
  frame.end = bind_bound(written.end, FrameBound::UnboundedFollowing);
  if (frame.unit == FrameUnit::Range && (frame.start.value || frame.end.value))
    measure_range(frame, order_by);
  return frame;
}

WindowNode::Call call_window_function(WindowFunction function, const syntax::Call& written,
                                      ExpressionBinder& binder) {
  using enum WindowFunction;
  if (written.distinct || written.filter) {
    fail(ErrorKind::NotImplemented, "Not supported: DISTINCT or FILTER in a call of {}", written.name);
  }
  const std::vector<std::string> parameters = window_function_parameters(function);
  const bool is_shift = function == Lead || function == Lag;
  ExprList arguments;
  for (const syntax::ExpressionPtr& argument : match_arguments(written, parameters)) {
    if (!argument && (!is_shift || arguments.empty())) {
      fail(ErrorKind::Binder, "Wrong number of arguments for {}: \"{}\" is missing",
           signature_of(written, parameters), parameters[arguments.size()]);
    }
    arguments.push_back(argument ? binder.bind(*argument).expr : nullptr);
  }
  WindowNode::Call call{.function = function, .ignores_nulls = written.ignores_nulls};
  LogicalType& type = call.column.type;
  type = function >= Lead                                  ? arguments[0]->type
         : function == PercentRank || function == CumeDist ? TypeId::Double
                                                           : TypeId::BigInt;
  if (is_shift) {
    if (arguments[2]) type = type.id() == TypeId::Null ? arguments[2]->type : type.plain();
    if (!arguments[1]) arguments[1] = make_big_integer(1);
    if (!arguments[2]) arguments[2] = make_constant(Value(type));
  }
  for (const ExprPtr& argument : arguments)
    call.arguments.push_back(convert(argument, call.arguments.size() == 1 ? TypeId::BigInt : type));
  return call;
}

/// A call of a window function that has an ORDER BY among its arguments, as one that has none or is of an
/// aggregate.
syntax::ExpressionPtr without_inner_order(WindowFunction function, syntax::Call call, syntax::Window window,
                                          size_t offset) {
  using enum WindowFunction;
  if (function < FirstValue) {
    if (!window.order_by.empty() || window.frame) {
      fail(ErrorKind::NotImplemented,
           "Not supported: ORDER BY in the arguments of {}, if its window has an order or a frame too",
           call.name);
    }
    window.order_by = std::exchange(call.order_by, {});
    call.window = std::make_shared<const syntax::Window>(std::move(window));
    return syntax::make_expression(offset, std::move(call));
  }
  const std::vector<std::string> parameters = window_function_parameters(function);
  const std::vector<syntax::ExpressionPtr> arguments = match_arguments(call, parameters);
  if (std::ranges::count(arguments, nullptr) > 0)
    fail(ErrorKind::Binder, "Wrong number of arguments for {}", signature_of(call, parameters));
  syntax::Call aggregate{.name = function == FirstValue  ? "first"
                                 : function == LastValue ? "last"
                                                         : "list",
                         .arguments = {arguments[0]},
                         .order_by = std::move(call.order_by),
                         .window = std::move(call.window)};
  if (call.ignores_nulls)
    aggregate.filter = syntax::make_expression(offset, syntax::IsNull{arguments[0], true});
  syntax::ExpressionPtr result = syntax::make_expression(offset, std::move(aggregate));
  if (function != NthValue) return result;
  // A list counts a negative index from its end, where nth_value gives NULL.
  const auto zero = syntax::make_expression(offset, syntax::Literal{syntax::Literal::Kind::Number, "0"});
  return syntax::make_expression(
      offset, syntax::Subscript{
                  result, syntax::make_expression(offset, syntax::Call{"greatest", {arguments[1], zero}})});
}

}  // namespace

syntax::Window resolve_window(syntax::Window window, std::span<const syntax::Select::NamedWindow> named) {
  while (!window.base.text.empty()) {
    const auto found = std::ranges::find_if(
        named, [&](const auto& each) { return same_name(each.name.text, window.base.text); });
    if (found == named.end())
      fail_at(window.base.offset, ErrorKind::Binder, "There is no window named \"{}\"", window.base.text);
    const syntax::Window& base = found->window;
    if ((!window.partition_by.empty() && !base.partition_by.empty()) ||
        (!window.order_by.empty() && !base.order_by.empty()) || (window.frame && base.frame)) {
      fail_at(window.base.offset, ErrorKind::Binder, "A window can add to \"{}\", but not override it",
              window.base.text);
    }
    if (window.partition_by.empty()) window.partition_by = base.partition_by;
    if (window.order_by.empty()) window.order_by = base.order_by;
    if (!window.frame) window.frame = base.frame;
    window.base = base.base;
    named = named.first(found - named.begin());
  }
  return window;
}

Operand ExpressionBinder::bind_window(const syntax::Call& written, const syntax::Expression& whole) {
  if (clause_.windowing == nullptr)
    fail(ErrorKind::Binder, "Window functions are not allowed in {}", clause_.name);
  const std::optional<WindowFunction> function = find_window_function(written.name);
  if (!function && !is_aggregate(written.name))
    fail(ErrorKind::Catalog, "There is no window or aggregate function named \"{}\"", written.name);
  if (written.ignores_nulls && (!function || *function < WindowFunction::Lead))
    fail(ErrorKind::Binder, "{} does not take IGNORE NULLS", written.name);

  if (function && !written.order_by.empty() && !written.distinct && !written.filter)
    return bind(*without_inner_order(*function, written, resolve_window(*written.window, named_windows_),
                                     whole.offset));

  const Clause clause =
      std::exchange(clause_, {"a window", clause_.aggregation, false, clause_.visible_items});
  const syntax::Window window = resolve_window(*written.window, named_windows_);
  ExprList partition_by;
  for (const Operand& key : bind_all(window.partition_by)) partition_by.push_back(key.expr);
  std::vector<SortNode::Key> order_by = bind_sort_keys(window.order_by);
  const WindowNode::Frame frame = bind_frame(window.frame.value_or(syntax::Window::Frame{}), order_by, *this);

  ResolvedAggregate resolved;
  WindowNode::Call call;
  if (function) {
    call = call_window_function(*function, written, *this);
  } else {
    resolved = resolve_aggregate(bind_request(written));
    call = {.aggregate = resolved.call.function,
            .arguments = resolved.call.arguments,
            .distinct = resolved.call.distinct};
    call.column.type = call.aggregate->result_type;
  }
  clause_ = clause;
  if (call.function >= WindowFunction::FirstValue) call.frame = frame;
  call.column.name = syntax::to_sql(whole);
  // The windows will stand on each other, so too many are refused before they are all compared.
  const Nesting::Level level(environment_.statement.nesting(), whole.offset,
                             clause_.windowing->nodes().size());
  return {
      resolved.finish(clause_.windowing->add(std::move(partition_by), std::move(order_by), std::move(call)))};
}

}  // namespace thresher
