#pragma once

#include <vector>

#include "plan/catalog.h"
#include "plan/plan_node.h"
#include "syntax/tree.h"

namespace thresher {

/// Resolves the names, types and subqueries of a query. Errors carry their place in the query text.
Plan plan_query(const syntax::Query& query, const Catalog& catalog);

/// The plan of the rows that CREATE TABLE AS stores or that CREATE VIEW shows. Its result has distinct names.
Plan plan_create(const syntax::CreateFromQuery& create, const Catalog& catalog);

/// The plan of the rows that INSERT adds to a table with these fields. Its result has their types.
Plan plan_insert(const syntax::Insert& insert, const std::vector<Field>& fields, const Catalog& catalog);

std::vector<Field> bind_fields(const std::vector<syntax::ColumnDefinition>& columns);

}  // namespace thresher
