#pragma once

#include "api/change_splitter.h"
#include "api/run_query.h"

namespace thresher {

class MemoryTableWriter;

/// Makes a table's next version from a `ChangePlan`, and checks its constraints. One pass over the plan's
/// rows updates, deletes and appends, and sets aside what the checks and RETURNING need.
class TableChange {
 public:
  TableChange(StatementRun& run, FoundEntry table, ChangePlan plan);

  /// Call once. Gives the number of changed rows, unless the plan is explained.
  Cursor run(Explaining explaining);

  // These are for after a `run` that has not only explained.

  /// The table's next version, or the same entry if no row has changed.
  const EntryPtr& result() const { return result_; }
  /// For a statement that has RETURNING.
  std::vector<ChangedRows> changed_rows() const;

 private:
  using Writer = std::shared_ptr<MemoryTableWriter>;

  Writer add_route(RowChange change, std::vector<size_t> channels, Writer writer);
  /// Null if there are no fields.
  Writer set_aside(RowChange change, const std::vector<size_t>& fields,
                   const std::map<size_t, size_t>& channels);
  Writer make_scratch_writer(std::vector<Field> fields) const;
  /// The rows after the updates and the deletions.
  MemoryTablePtr rewritten_rows();
  void check(const MemoryTablePtr& rewritten) const;

  StatementRun& run_;
  const FoundEntry table_;
  ChangePlan plan_;
  const std::shared_ptr<ChangeSplitter> splitter_;
  /// Each is null unless the plan has such changes. Beside updates, deletions wait as a table of ids.
  Writer append_, update_, deletion_;
  /// The values that the layout says to keep, if any.
  Writer updated_, replaced_, deleted_;
  EntryPtr result_;
};

}  // namespace thresher
