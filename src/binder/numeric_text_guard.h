#pragma once

#include <functional>
#include <map>
#include <span>

#include "binder/coercion.h"
#include "plan/plan_node.h"

namespace thresher {

struct NumericText;

/// Keeps a statement from ordering or calculating with a file's column that looks like numbers or dates but
/// is text, where 9 would come after 100. It follows such a column's values wherever they are passed on
/// unchanged. A cast or a function of text ends that, since it says what the user means.
class NumericTextGuard {
 public:
  /// Starts to follow the columns. `texts` must outlive the guard.
  void watch(std::span<const PlanColumn> columns, std::span<const NumericText> texts);
  /// Turns the guard off, so that later calls of `watch` have no effect.
  void stand_down() { is_on_duty_ = false; }
  bool is_idle() const { return origins_.empty(); }

  /// Raises if the plan orders watched values, and records which of its columns pass them on.
  void check(PlanNode& plan);
  /// Raises if the expression produces watched values.
  void refuse(const Expr& expr) const;
  /// Raises if one operand of a comparison produces watched values and another is a number.
  void refuse_among_numbers(std::span<const Operand> operands) const;
  /// Returns an expression with the same value that the guard no longer follows.
  ExprPtr released(ExprPtr text) const;

  /// Binds one expression. If that fails and an operand produces watched values, the error explains why they
  /// are text.
  Operand explaining(const std::function<Operand()>& bind);

 private:
  struct Origin {
    const NumericText* text;
    /// How many names of the column's path lead to the current value.
    size_t depth;
  };
  using Origins = std::vector<Origin>;

  Origins origins_of(const Expr& expr) const;
  Origins origins_of_call(const Expr& call) const;
  void pass_on(ColumnId column, const Origins& origins);
  void check_expression(const Expr& expr) const;
  void check_aggregate(const PlanColumn& result, std::string_view name, const ExprList& arguments);

  bool is_on_duty_ = true;
  std::map<ColumnId, Origins> origins_;
  /// The origin of the last watched operand of the expression that is being bound.
  const NumericText* operand_ = nullptr;
  /// Whether an error is on its way up from the expression that caused it.
  bool is_failing_ = false;
};

}  // namespace thresher
