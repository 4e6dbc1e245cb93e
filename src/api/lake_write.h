#pragma once

#include "api/run_query.h"
#include "binder/lake_names.h"
#include "binder/table_changes.h"
#include "lake/open_tables.h"

namespace thresher {

/// One statement's write to a lake table: its data files, and then one commit. If it is destroyed before
/// that, it removes the files.
class LakeWrite {
 public:
  /// Raises if the table cannot take the operation.
  LakeWrite(StatementRun& run, const LakeName& name, lake::OpenTable table, lake::Operation operation);

  /// Stands for the table in the binder.
  const FoundEntry& entry() const { return entry_; }
  const lake::WriteRules& rules() const { return rules_; }

  // These give the number of rows, unless they are explained.

  /// Writes files of rows that have a column for each of the table's, here or on the cluster.
  Cursor add_rows(Plan rows, Explaining explaining);
  /// Runs an UPDATE, a DELETE or a MERGE. `changed` gets the rows that its RETURNING needs.
  Cursor change_rows(ChangePlan plan, Explaining explaining, std::vector<ChangedRows>& changed);

  void remove_all_rows();
  /// Writes again the files of each partition that are small, or have deleted rows.
  void compact();
  void add_column(Field column) { edit_.new_column = std::move(column); }

  /// Commits nothing if nothing has changed, unless the table `is_new`.
  void commit(bool is_new = false);

 private:
  std::vector<lake::DataFile> all_files() const;

  StatementRun& run_;
  FileAccess& access_;
  const lake::OpenTable table_;
  const lake::SnapshotPtr snapshot_;
  const lake::WriteRules rules_;
  const FoundEntry entry_;
  lake::TableEdit edit_;
  lake::NewFiles files_;
};

}  // namespace thresher
