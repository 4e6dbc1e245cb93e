#include "api/commit_check.h"

#include "base/error.h"
#include "base/names.h"
#include "binder/constraint_checker.h"

namespace thresher {

namespace {

/// What one side of a merge has done to a table.
class TableHistory {
 public:
  TableHistory(const CatalogSnapshot& base, const CatalogSnapshot& side, const EntryKey& key)
      : before_(table_in(base, key)), after_(table_in(side, key)) {}

  bool has_changed() const {
    return after_ != nullptr && (before_ == nullptr || after_->rows != before_->rows);
  }
  bool has_rewritten() const {
    return has_changed() && (before_ == nullptr || after_->schema != before_->schema ||
                             after_->rewrite_id != before_->rewrite_id);
  }
  /// For a side that has changed it, but not rewritten it.
  MemoryTablePtr appended() const {
    return after_->rows->with_rows({})->with_appended(*after_->rows, before_->rows->row_count());
  }

 private:
  static const TableEntry* table_in(const CatalogSnapshot& snapshot, const EntryKey& key) {
    const EntryPtr* entry = snapshot.find(key);
    return entry != nullptr ? (*entry)->as<TableEntry>() : nullptr;
  }

  const TableEntry* before_;
  const TableEntry* after_;
};

void check_merged_table(const BindContext& context, const FoundEntry& table, const CatalogChanges& changes,
                        const CatalogSnapshot& theirs, const CatalogSnapshot& merged) {
  const auto history = [&](const CatalogSnapshot& side, const std::string& name) {
    return TableHistory(changes.base, side, table.schema.key_of(Namespace::Relation, name));
  };
  const ConstraintChecker checker(context, table, merged);
  const TableHistory our_part = history(changes.current, table.entry->name);
  const TableHistory their_part = history(theirs, table.entry->name);
  if (our_part.has_changed() && their_part.has_changed()) {
    for (const TableSchema::UniqueKey& key : table.table_schema().unique_keys())
      checker.check_unique(key, (our_part.has_rewritten() ? their_part : our_part).appended());
  }
  for (const TableSchema::Constraint& key : table.table_schema().constraints) {
    if (key.kind != syntax::ConstraintKind::ForeignKey) continue;
    for (const auto& [writer, other] : {std::pair{&our_part, &theirs}, {&their_part, &changes.current}}) {
      if (writer->has_changed() && history(*other, key.referenced_table).has_rewritten())
        checker.check_references(key, writer->has_rewritten() ? table.rows() : writer->appended());
    }
  }
}

}  // namespace

std::optional<std::string> check_merged_keys(StatementRun& run, Transaction& transaction,
                                             const CatalogChanges& changes, const CatalogSnapshot& theirs,
                                             const CatalogSnapshot& merged) {
  // The tables that we have written to, and those that refer to one that we have rewritten.
  std::set<EntryKey> keys;
  for (const EntryKey& key : changes.keys) {
    const TableHistory ours(changes.base, changes.current, key);
    if (ours.has_changed()) keys.insert(key);
    if (!ours.has_rewritten()) continue;
    for (const EntryPtr& child : tables_referring_to(merged, key.schema, key.name))
      keys.insert({key.schema, Namespace::Relation, fold_case(child->name)});
  }
  const std::vector<CatalogPtr> written = transaction.written_catalogs();
  const CatalogPtr& catalog = *std::ranges::find_if(written, [&](const CatalogPtr& each) {
    return transaction.snapshot(each).is_copy_of(changes.current);
  });
  run.stay_on_driver();
  for (const EntryKey& key : keys) {
    const FoundEntry table{{catalog, key.schema}, find_entry(merged, key)};
    try {
      check_merged_table(run.context(), table, changes, theirs, merged);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::Constraint) throw;
      return fmt::format("the keys of the table \"{}\" ({})", table.entry->name, error.what());
    }
  }
  return std::nullopt;
}

}  // namespace thresher
