#pragma once

#include <map>

#include "binder/bind_context.h"
#include "catalog/catalog_view.h"
#include "plan/plan_node.h"

namespace thresher {

// The binding of the statements that change a stored table's rows. The root of each plan that writes is a
// `WriteNode`.

/// Raises unless the name is that of a stored table which the transaction may write to.
FoundEntry find_table_to_write(const syntax::QualifiedName& name, const CatalogView& catalog);

struct InsertPlan {
  /// Writes rows of the table's types.
  Plan plan;
  /// The names of the keys that those rows cannot violate.
  std::vector<std::string> settled_keys;
};

/// For an INSERT that updates nothing.
InsertPlan plan_insert(const syntax::Insert& insert, const FoundEntry& table, const BindContext& context);

/// What a row of a `ChangePlan` asks for.
enum class RowChange : uint8_t { Insert, Update, Delete, Error };

/// The columns that a `ChangePlan` writes, by their channels, and what is to be kept of them. Fields ascend.
struct ChangeLayout {
  std::set<RowChange> changes;
  /// The fields that an update sets.
  std::vector<size_t> set_fields;
  /// For constraints and RETURNING, the fields to keep of: updated rows, the same before their update, and
  /// deleted rows.
  std::vector<size_t> updated_fields, replaced_fields, deleted_fields;

  /// By field.
  std::map<size_t, size_t> new_values, old_values;
  /// The text of an error.
  std::optional<size_t> message;
  /// A `RowChange` as a UTINYINT. Absent if there is at most one kind.
  std::optional<size_t> change;
  /// The last. Ids never descend, and the first of the rows that share one counts. It is NULL for an insert.
  size_t row_id = 0;
};

/// An UPDATE, a DELETE, a MERGE or an INSERT that may update: a row for each change to the table.
struct ChangePlan {
  Plan plan;
  ChangeLayout layout;
  /// The names of the keys that the inserted rows cannot violate.
  std::vector<std::string> settled_keys;
};

ChangePlan plan_changes(const syntax::Insert& upsert, const FoundEntry& table, const BindContext& context);
ChangePlan plan_changes(const syntax::Update& update, const FoundEntry& table, const BindContext& context);
ChangePlan plan_changes(const syntax::Merge& merge, const FoundEntry& table, const BindContext& context);

/// Rows that a statement has written or deleted, with every column of their table that is not generated.
struct ChangedRows {
  RowChange change;
  MemoryTablePtr rows;
};

/// The query of a RETURNING clause. That of a MERGE also sees `merge_action`.
Plan plan_returning(const syntax::WriteTarget& target, const FoundEntry& table,
                    std::span<const ChangedRows> changed, bool is_merge, const BindContext& context);

}  // namespace thresher
