#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace thresher {

class Value;
struct AggregateSyntax;

/// What a call fixes about an aggregate besides the types of its arguments. Those are the values, then one
/// for each term of `order`, then the filter. The text of a form is the name of its `AggregateFunction`, such
/// as "quantile_cont list 0.25 0.75" or "first desc filtered".
struct AggregateForm {
  struct Direction {
    bool descending = false;
    bool nulls_first = false;
  };

  std::string function;
  /// The fractions of a quantile, which count from the top if they are negative, or the n of `max(x, n)`.
  std::vector<double> constants;
  /// Whether the constants were written as a list.
  bool is_list = false;
  std::vector<Direction> order;
  /// Whether the rows in which the last argument is NULL are left out.
  bool is_filtered = false;
  /// Whether `count` itself keeps the distinct values of each group.
  bool is_distinct = false;

  static AggregateForm parse(std::string_view text);
  std::string to_string() const;
  /// Sets the constants from the argument that follows the values. Raises a Binder error if the aggregate
  /// does not accept it.
  void set_constants(const AggregateSyntax& syntax, const Value& argument);
};

/// How the parts of a call make the form of one aggregate.
struct AggregateSyntax {
  enum class Constant : uint8_t { None, Fractions, Count };

  /// The number of arguments that are computed for each row.
  size_t values = 1;
  /// The kind of constant argument that may follow the values.
  Constant constant = Constant::None;
  /// Whether ORDER BY affects the result. If not, it is left out of the form.
  bool heeds_order = false;
  /// Whether NULL values affect the result. If not, a filter is applied by making values NULL, and is left
  /// out of the form.
  bool sees_nulls = false;
};

/// Raises a Catalog error if no aggregate has the name.
AggregateSyntax aggregate_syntax(std::string_view function);

}  // namespace thresher
