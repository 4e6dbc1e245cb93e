#pragma once

#include "binder/lake_names.h"
#include "lake/table_edit.h"
#include "syntax/statements.h"

// The binding of what writes to a lake table.
namespace thresher {

/// Stands for the table in `plan_insert`, `plan_changes` and `plan_returning`.
FoundEntry lake_entry(const LakeName& name, const lake::SnapshotPtr& table);

/// A table of these columns, in the types that the format has for them.
lake::NewTable bind_new_lake_table(lake::Format format, std::vector<Field> fields,
                                   const syntax::TableOptions& options);
/// Raises for a constraint other than NOT NULL, a default or a generated column.
std::vector<Field> bind_lake_columns(const syntax::TableElements& elements, const BindContext& context);

/// The rows of some files of a lake table, followed by those of other tables with the same columns.
Plan plan_lake_rows(const lake::SnapshotPtr& files, std::span<const TablePtr> others,
                    const BindContext& context);
/// Puts a write for `lake::data_file_options` on top of rows that have a column for each of the table's. It
/// converts them, checks NOT NULL, and brings each partition together.
Plan plan_data_files(Plan rows, const lake::Snapshot& table, const lake::WriteRules& rules,
                     const BindContext& context);

}  // namespace thresher
