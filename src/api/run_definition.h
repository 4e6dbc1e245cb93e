#pragma once

#include "api/statement_run.h"

namespace thresher {

// The statements that change a catalog without writing rows.

void run_definition(StatementRun& run, const syntax::CreateTable& create);
void run_definition(StatementRun& run, const syntax::CreateView& create);
void run_definition(StatementRun& run, const syntax::CreateMacro& create);
void run_definition(StatementRun& run, const syntax::CreateType& create);
void run_definition(StatementRun& run, const syntax::CreateSchema& create);
void run_definition(StatementRun& run, const syntax::CreateSequence& create);
void run_definition(StatementRun& run, const syntax::Comment& comment);
void run_definition(StatementRun& run, const syntax::Drop& drop);

/// Makes the host's table a temporary view under its name. Raises if that is the name of a stored table.
void register_table(const CatalogView& catalog, const TablePtr& table);
/// Does nothing unless such a view has the name.
void unregister_table(const CatalogView& catalog, const std::string& name);

}  // namespace thresher
