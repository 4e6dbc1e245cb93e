#include "api/checkpoint.h"

#include "storage/compaction.h"

namespace thresher {

void run_checkpoint(StatementRun& run, const std::string& database) {
  const CatalogPtr compacted = run.attempt([&] {
    const CatalogView& view = run.catalog();
    CatalogPtr catalog = database.empty() ? view.current_catalog() : view.catalog_named(database);
    Transaction& transaction = view.transaction();
    transaction.take_write_turn(catalog);
    transaction.snapshot(catalog).scan({}, [&](const EntryKey& key, const EntryPtr& entry) {
      const auto* table = entry->as<TableEntry>();
      if (table == nullptr) return true;
      if (MemoryTablePtr rows =
              compact_table(*table->rows, std::bind_front(&StatementRun::parallel_for, &run)))
        transaction.put(catalog, key, entry->with(table->rewritten_as(std::move(rows))));
      return true;
    });
    return catalog;
  });
  // Only now has this statement let go of the old row groups.
  compacted->shrink();
}

}  // namespace thresher
