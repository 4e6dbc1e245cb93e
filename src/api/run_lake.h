#pragma once

#include "api/run_query.h"

namespace thresher {

/// Opens what an ATTACH of the type delta or iceberg names.
CatalogPtr open_lake(const syntax::Attach& attach, const std::string& name, const Parameters& parameters,
                     StoreAccess access);

// Each runs the statement if it is about a lake table, and commits it there. Otherwise it gives nothing.

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Insert& insert, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Update& update, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Merge& merge, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CopyFrom& copy, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Copy& copy, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateTableAs& create,
                                  Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateTable& create,
                                  Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateSchema& create,
                                  Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Alter& alter, Explaining explaining);
std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Drop& drop, Explaining explaining);

}  // namespace thresher
