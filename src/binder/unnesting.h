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

  /// The column that holds the list's items.
  ExprPtr add(const ExprPtr& list);

  /// Those of the items.
  const ColumnSet& columns() const { return columns_; }
  size_t level_count() const { return levels_.size(); }
  /// Each item's column, and its list.
  std::vector<Definition>& level(size_t index) { return levels_[index]; }

  /// Unnests the lists so far, as GROUP BY needs, and starts again. Adding one of them once more gives the
  /// same column.
  PlanPtr apply_now(PlanPtr input);

 private:
  std::vector<Definition> applied_;
  StatementContext& statement_;
  std::vector<std::vector<Definition>> levels_;
  std::unordered_map<ColumnId, size_t> level_of_;
  ColumnSet columns_;
};

/// Gives each row once for every place in its longest list, with that `place`, from 1, and each list's item
/// there.
PlanPtr unnest_lists(PlanPtr input, std::vector<Definition> lists, const PlanColumn& place, IdSource& ids);

}  // namespace thresher
