#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "binder/statement_context.h"

namespace thresher {

/// The tables of one WITH clause. Each is bound when it is first read: once if it is not correlated, and
/// otherwise for every reader.
class CommonTables {
 public:
  /// `around` is the environment of the query that has this WITH clause.
  CommonTables(std::span<const syntax::CommonTable> tables, const Environment& around);

  /// The rows of the nearest table of this name, in this clause or one around it.
  std::optional<BoundQuery> read(const std::string& name);
  /// `recurring.name` in the step of a recursion that is USING KEY: the last row of each key so far.
  std::optional<BoundQuery> read_recurring(const std::string& name);
  std::vector<std::string> names() const;

  /// Returns the query wrapped in WITH clauses that define these tables and those of enclosing clauses.
  syntax::QueryPtr enclose(const syntax::QueryPtr& query) const;

 private:
  /// What a recursive table's name means inside its own step.
  struct LastRound {
    size_t table;
    uint32_t subplan;
    std::vector<PlanColumn> columns;
    bool is_read = false;
    /// With USING KEY, the last of the columns is true for the rows of `recurring`.
    bool is_keyed = false;
    bool is_recurring_read = false;
  };

  BoundQuery bind_own(size_t index);
  /// This is defined in bind_recursion.cpp.
  BoundQuery bind_recursion(size_t index, const Environment& environment);
  BoundQuery read_round(bool is_recurring);
  BoundQuery read_own(size_t index);

  std::span<const syntax::CommonTable> tables_;
  Environment around_;
  std::unordered_map<std::string, size_t> places_;
  std::vector<std::optional<uint32_t>> subplans_;
  std::vector<bool> is_correlated_;
  /// While a table is bound, only those before it can be read.
  size_t visible_count_;
  LastRound* last_round_ = nullptr;
};

}  // namespace thresher
