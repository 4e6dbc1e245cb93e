#include "syntax/grammar.h"

namespace thresher::syntax {

Window Grammar::window() {
  tokens_.expect("(");
  Window window;
  if (tokens_.at_name() && !tokens_.at_any({"partition", "rows", "range", "groups"}))
    window.base = tokens_.take_name();
  if (tokens_.accept("partition", "by")) window.partition_by = expression_list();
  window.order_by = order_by();
  if (tokens_.at_any({"rows", "range", "groups"})) window.frame = frame();
  tokens_.expect(")");
  return window;
}

Window::Frame Grammar::frame() {
  const Token& unit = tokens_.take();
  Window::Frame frame{unit.text == "rows"    ? FrameUnit::Rows
                      : unit.text == "range" ? FrameUnit::Range
                                             : FrameUnit::Groups};
  const bool has_end = tokens_.accept("between");
  frame.start = frame_bound();
  if (has_end) {
    tokens_.expect("and");
    frame.end = frame_bound();
  }
  if (frame.start.kind > frame.end.kind || frame.start.kind == FrameBound::UnboundedFollowing ||
      frame.end.kind == FrameBound::UnboundedPreceding) {
    throw Error(ErrorKind::Parser, "This frame ends before it starts", unit.offset);
  }
  if (!tokens_.accept("exclude") || tokens_.accept("no", "others")) return frame;
  if (tokens_.accept("current", "row")) {
    frame.exclusion = FrameExclusion::CurrentRow;
  } else if (tokens_.at_any({"group", "ties"})) {
    frame.exclusion = tokens_.take().text == "group" ? FrameExclusion::Group : FrameExclusion::Ties;
  } else {
    tokens_.fail_expecting("CURRENT ROW, GROUP, TIES or NO OTHERS");
  }
  return frame;
}

Window::Bound Grammar::frame_bound() {
  if (tokens_.accept("current", "row")) return {FrameBound::CurrentRow};
  if (tokens_.accept("unbounded", "preceding")) return {FrameBound::UnboundedPreceding};
  if (tokens_.accept("unbounded", "following")) return {FrameBound::UnboundedFollowing};
  ExpressionPtr distance = expression();
  if (!tokens_.at_any({"preceding", "following"})) tokens_.fail_expecting("PRECEDING or FOLLOWING");
  return {tokens_.take().text == "preceding" ? FrameBound::Preceding : FrameBound::Following,
          std::move(distance)};
}

}  // namespace thresher::syntax
