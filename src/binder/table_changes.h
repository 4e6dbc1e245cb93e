#pragma once

#include "binder/bind_context.h"
#include "plan/catalog.h"
#include "plan/plan_node.h"

namespace thresher {

// The binding of statements that define or change a table. `table` is of the kind Table.

/// Checks the defaults too.
std::vector<Field> bind_fields(const syntax::CreateTable& create, const BindContext& context);

/// The plan of the rows that INSERT adds. Its result has the table's types.
Plan plan_insert(const syntax::Insert& insert, const CatalogEntry& table, const BindContext& context);

/// What a `TableEditor` takes.
struct EditPlan {
  std::vector<size_t> fields;
  Plan rows;
};

EditPlan plan_edit(const syntax::Edit& edit, const CatalogEntry& table, const BindContext& context);

}  // namespace thresher
