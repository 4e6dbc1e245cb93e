#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "binder/aggregate_call.h"
#include "binder/aggregation.h"
#include "binder/coercion.h"
#include "binder/scope.h"
#include "binder/subquery.h"
#include "syntax/tree.h"

namespace thresher {

class Unnesting;
class Windowing;

/// Binds the expressions of one query level. A name is a column of its FROM clause, else an alias of its
/// select list, else one of those of the levels around it. Subqueries collect here until the caller joins
/// them.
class ExpressionBinder {
 public:
  struct Clause {
    /// For messages.
    std::string_view name;
    /// Where aggregates go; null where they are not allowed.
    Aggregation* aggregation = nullptr;
    /// Whether an alias hides a column of the same name that is not grouped, as in HAVING.
    bool prefers_aliases = false;
    /// How many of the select list's items lend their aliases.
    size_t visible_items = SIZE_MAX;
    // Null where windows or unnest are not allowed.
    Windowing* windowing = nullptr;
    Unnesting* unnesting = nullptr;
  };

  ExpressionBinder(const Environment& environment, const Scope& scope, Clause clause)
      : environment_(environment), scope_(scope), clause_(clause) {}

  void enter(Clause clause) { clause_ = clause; }
  void define_alias(const std::string& name, size_t item, const syntax::Expression& expression);
  void define_windows(std::span<const syntax::Select::NamedWindow> windows) { named_windows_ = windows; }

  Operand bind(const syntax::Expression& expression);
  /// Binds an expression only to learn its type.
  Argument examine(const syntax::Expression& expression);
  /// One nameless value, or else the fields that a struct is spread into.
  std::vector<Operand> bind_unnest(const syntax::Call& call);
  std::vector<SortNode::Key> bind_sort_keys(const std::vector<syntax::OrderTerm>& terms);
  ExprPtr bind_condition(const syntax::Expression& expression);
  /// Binds a GROUP BY key. Later mentions of a subquery in it stand for the same column.
  ExprPtr bind_key(const syntax::Expression& expression);
  /// A reference to a column of FROM that the text mentions at `offset`.
  ExprPtr refer_to(const PlanColumn& column, size_t offset);

  /// The subqueries of what was bound since the last call.
  std::vector<Subquery> take_subqueries() { return std::exchange(subqueries_, {}); }
  /// What a query nested in this clause sees.
  Environment nested() { return {environment_.statement, this, environment_.common_tables}; }

 private:
  struct Alias {
    std::string name;
    size_t item;
    const syntax::Expression* expression;
  };

  // bind_expression.cpp
  Operand bind_node(const syntax::Literal& literal, const syntax::Expression&);
  Operand bind_node(const syntax::Star&, const syntax::Expression&);
  Operand bind_node(const syntax::Comparison& comparison, const syntax::Expression&);
  Operand bind_node(const syntax::Connective& connective, const syntax::Expression&);
  Operand bind_node(const syntax::Not& negation, const syntax::Expression&);
  Operand bind_node(const syntax::IsNull& test, const syntax::Expression&);
  Operand bind_node(const syntax::Between& between, const syntax::Expression&);
  Operand bind_node(const syntax::InList& in, const syntax::Expression&);
  Operand bind_node(const syntax::Case& choice, const syntax::Expression&);
  Operand bind_node(const syntax::Cast& cast, const syntax::Expression&);
  std::vector<Operand> bind_all(const std::vector<syntax::ExpressionPtr>& expressions);
  /// Binds an operand that the result mentions `copies` times.
  Operand bind_repeated(const syntax::Expression& expression, size_t copies);

  // bind_nested.cpp
  Operand bind_node(const syntax::Row& row, const syntax::Expression&);
  Operand bind_node(const syntax::FieldAccess& access, const syntax::Expression&);
  Operand bind_node(const syntax::Subscript& subscript, const syntax::Expression&);
  Operand bind_node(const syntax::Slice& slice, const syntax::Expression&);
  static Operand extract_field(const Operand& operand, const std::string& name);
  /// A table's row as a struct.
  Operand pack_table(const std::string& table, size_t offset);

  // bind_column.cpp
  Operand bind_node(const syntax::ColumnName& name, const syntax::Expression& whole);
  Operand bind_node(const syntax::ColumnPosition& column, const syntax::Expression& whole);
  Operand bind_node(const syntax::Columns&, const syntax::Expression&);
  std::optional<Operand> resolve_here(const syntax::ColumnName& name, size_t offset);
  /// Takes `a.b` for a field of the column or alias `a`.
  std::optional<Operand> resolve_field_here(const syntax::ColumnName& name, size_t offset);
  bool sees_table(const std::string& table) const;
  const Alias* find_alias(const syntax::ColumnName& name) const;
  [[noreturn]] void fail_unknown_column(const syntax::ColumnName& name) const;

  // bind_call.cpp
  Operand bind_node(const syntax::Call& call, const syntax::Expression& whole);
  ExprPtr bind_special_form(const syntax::Call& call);
  Operand bind_scalar_call(const syntax::Call& call);
  Operand bind_call_over_rows(const syntax::Call& call, const syntax::Expression& whole);
  ExprPtr bind_sequence_call(const syntax::Call& call);
  ExprPtr bind_from_json(const syntax::Call& call);

  // bind_lambda.cpp
  Operand bind_node(const syntax::Lambda& lambda, const syntax::Expression& whole);

  std::optional<Operand> find_lambda_parameter(const syntax::ColumnName& name) const;
  ExprPtr bind_list_lambda(const syntax::Call& call, ExprKind kind);
  ExprPtr bind_reduction(const ExprPtr& list, const syntax::Lambda& lambda, const ExprPtr& initial);
  /// Makes `parameters` new columns of these types, of which the lambda may leave the last unnamed.
  ExprPtr bind_lambda_body(const syntax::Lambda& lambda, const std::vector<LogicalType>& types,
                           ExprList& parameters);

  // bind_parameter.cpp
  Operand bind_node(const syntax::Parameter& parameter, const syntax::Expression& whole);
  Operand bind_node(const syntax::Default&, const syntax::Expression&);

  // macros.cpp
  Operand bind_macro(const syntax::Macro& macro, const syntax::Call& call, size_t offset);

  // bind_aggregate.cpp
  Operand bind_aggregate(const syntax::Call& call, const syntax::Expression& whole);
  AggregateRequest bind_request(const syntax::Call& call);
  Operand bind_grouping(const syntax::Call& call);
  Aggregation& aggregation_that_owns(const ColumnSet& columns);

  // bind_window.cpp
  Operand bind_window(const syntax::Call& written, const syntax::Expression& whole);

  // bind_fill.cpp
  Operand bind_fill(const syntax::Call& call, size_t offset);

  // bind_subquery.cpp
  Operand bind_node(const syntax::ScalarSubquery& subquery, const syntax::Expression& whole);
  Operand bind_node(const syntax::Exists& exists, const syntax::Expression& whole);
  Operand bind_node(const syntax::AnySubquery& any, const syntax::Expression& whole);
  std::optional<Operand> find_key_subquery(const syntax::Expression& whole) const;
  Operand add_subquery(Subquery subquery, const syntax::Expression& whole);

  Environment environment_;
  const Scope& scope_;
  Clause clause_;
  /// By case-folded name, in the order of the select list.
  std::unordered_map<std::string, std::vector<Alias>> aliases_;
  std::span<const syntax::Select::NamedWindow> named_windows_;
  std::vector<Subquery> subqueries_;
  /// Of the lambdas around what is being bound, the innermost last.
  std::vector<Operand> lambda_parameters_;
  bool is_binding_key_ = false;
  /// The results of the subqueries in GROUP BY, by their text.
  std::map<std::string, ExprPtr> key_subqueries_;
};

/// The `c` of `c`, `b.c` or `a.b.c`; nothing for other expressions.
std::optional<std::string> last_name(const syntax::Expression& expression);

Comparison bind_comparator(syntax::Comparator comparator);

/// The value of an expression that may not depend on any row, such as a LIMIT.
Value bind_constant(const syntax::Expression& expression, std::string_view clause,
                    const Environment& environment);

}  // namespace thresher
