#pragma once

#include <functional>
#include <initializer_list>
#include <map>
#include <string_view>

#include "functions/aggregate/form.h"
#include "functions/aggregate_function.h"
#include "functions/function_doc.h"

namespace thresher {

/// The aggregates by name.
struct AggregateTable {
  /// Completes a function whose parameter types are those of its values and sort keys, or returns false if it
  /// does not take them.
  using Bind = std::function<bool(AggregateFunction& function, const AggregateForm& form)>;

  struct Entry {
    Bind bind;
    AggregateSyntax syntax;
  };

  void add(std::initializer_list<std::string_view> names, const Bind& bind, AggregateSyntax syntax = {});
  /// Documents the names of the last `add`. The parameters are the fields of `FunctionDoc`.
  void doc(std::string_view parameters, std::string_view description, std::string_view example,
           std::string_view result);

  std::map<std::string_view, Entry> entries;
  std::vector<FunctionDoc> docs;
  std::vector<std::string> last_names;
};

/// Makes every parameter a DOUBLE, and returns whether all were numbers.
bool take_doubles(AggregateFunction& function);

// Each of these registers the aggregates of one source file.
void add_counts(AggregateTable& table);
void add_sums(AggregateTable& table);
void add_float_sums(AggregateTable& table);
void add_integer_product(AggregateTable& table);
void add_recurrence(AggregateTable& table);
void add_bit_aggregates(AggregateTable& table);
void add_moments(AggregateTable& table);
void add_choices(AggregateTable& table);
void add_quantiles(AggregateTable& table);
void add_approximate_quantile(AggregateTable& table);
void add_approximate_count(AggregateTable& table);
void add_frequencies(AggregateTable& table);

}  // namespace thresher
