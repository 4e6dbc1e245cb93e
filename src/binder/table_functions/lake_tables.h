#pragma once

#include "binder/statement_context.h"

namespace thresher {

/// The rows of the Delta or Iceberg table whose folder this is. Nothing for any other path.
std::optional<BoundQuery> bind_lake_folder(const std::string& path, StatementContext& statement);
/// Its implicit column is the row id, if it `has_row_ids`.
BoundQuery scan_lake_table(const std::shared_ptr<const lake::Snapshot>& snapshot, StatementContext& statement,
                           bool has_row_ids = false);
/// The names in a schema of an attached lake, sorted.
std::vector<std::string> tables_in_lake(const SchemaRef& schema, StatementContext& statement);

}  // namespace thresher
