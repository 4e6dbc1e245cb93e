#pragma once

#include <unordered_map>

#include "binder/statement_context.h"
#include "plan/nodes.h"

namespace thresher {

/// The lists that one SELECT unnests. Those that do not depend on each other go side by side, and the shorter
/// ones are padded with NULLs.
class Unnesting {
 public:
  explicit Unnesting(StatementContext& statement) : statement_(statement) {}

  /// Registers a list to unnest, and returns the column that will hold its items.
  ExprPtr add(const ExprPtr& list);

  /// The columns that hold the unnested items.
  const ColumnSet& columns() const { return columns_; }
  /// Puts unnests of different depths side by side at their last levels, as in DuckDB. Call it once all are
  /// added.
  void align_innermost();
  size_t level_count() const { return levels_.size(); }
  /// Returns the column of each item at this level, with the list that it comes from.
  std::vector<Definition>& level(size_t index) { return levels_[index]; }

  /// Unnests the lists added so far, as GROUP BY needs, and starts again. Adding one of them once more
  /// returns the same column.
  PlanPtr apply_now(PlanPtr input);

 private:
  std::vector<Definition> applied_;
  StatementContext& statement_;
  std::vector<std::vector<Definition>> levels_;
  std::unordered_map<ColumnId, size_t> level_of_;
  ColumnSet columns_;
};

/// Repeats each row once for every position in its longest list. The output has that position, counted from
/// 1, in `place`, and each list's item at it.
PlanPtr unnest_lists(PlanPtr input, std::vector<Definition> lists, const PlanColumn& place, IdSource& ids);

}  // namespace thresher
