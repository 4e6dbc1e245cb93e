#pragma once

#include "binder/statement_context.h"

namespace thresher {

/// The rows of the Delta or Iceberg table whose folder this is. Nothing for any other path.
std::optional<BoundQuery> bind_lake_folder(const std::string& path, StatementContext& statement);

}  // namespace thresher
