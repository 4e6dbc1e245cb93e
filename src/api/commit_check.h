#pragma once

#include "api/statement_run.h"

namespace thresher {

/// The `MergeCheck` of a commit. Each side of a merge has kept the unique and foreign keys by itself, so it
/// checks only where the two meet: the rows that one has appended to a table that the other has changed, and
/// the rows that one has written which refer to a table that the other has updated or deleted from. Its
/// queries belong to `run`.
std::optional<std::string> check_merged_keys(StatementRun& run, Transaction& transaction,
                                             const CatalogChanges& changes, const CatalogSnapshot& theirs,
                                             const CatalogSnapshot& merged);

}  // namespace thresher
