#pragma once

#include "binder/statement_context.h"

namespace thresher {

/// The table functions that read files.
const std::vector<std::string>& file_function_names();
BoundQuery bind_file_function(const syntax::Call& call, const Environment& environment);

/// Whether a name in FROM that is no table's should be tried as a path.
bool seems_path(const syntax::NamedTable& table);
BoundQuery bind_path(const std::string& path, StatementContext& statement);

/// The records that the last statement with `ignore_errors` left out.
BoundQuery bind_rejected_records(StatementContext& statement);

}  // namespace thresher
