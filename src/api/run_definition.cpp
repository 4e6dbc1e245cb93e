#include "api/run_definition.h"

#include "base/error.h"
#include "binder/binder.h"
#include "binder/table_changes.h"
#include "catalog/definitions.h"

namespace thresher {

namespace {

using syntax::ObjectKind;

template <typename Create>
NewEntry new_entry(StatementRun& run, ObjectKind kind, const Create& create) {
  return {run.catalog(), kind, create.name, create.is_temporary, create.on_conflict};
}

}  // namespace

void run_definition(StatementRun& run, const syntax::CreateTable& create) {
  const auto schema = std::make_shared<const TableSchema>(bind_schema(create, run.context()));
  const auto rows =
      std::make_shared<const MemoryTable>(create.name.text, schema->fields(), run.settings().table_storage);
  new_entry(run, ObjectKind::Table, create).create(TableEntry{schema, rows});
}

void run_definition(StatementRun& run, const syntax::CreateView& create) {
  const NewEntry entry = new_entry(run, ObjectKind::View, create);
  if (entry.is_ignored()) return;
  // The query is bound only to check it, with the names that it will see when it is used.
  const CatalogView within = run.catalog().from_within(entry.schema());
  const BindContext& outer = run.context();
  plan_stored_rows(*create.query, create.columns,
                   {within, outer.functions, outer.host, outer.dialect, outer.start_time, outer.run,
                    outer.parameters, outer.files});
  entry.create(ViewEntry{std::get<syntax::QueryPtr>(run.host().captured({create.query}).node), create.columns,
                         run.host().is_empty() ? create.text : ""});
}

void run_definition(StatementRun& run, const syntax::CreateMacro& create) {
  new_entry(run, ObjectKind::Macro, create).create(create.macro);
}

void run_definition(StatementRun& run, const syntax::CreateType& create) {
  const NewEntry entry = new_entry(run, ObjectKind::Type, create);
  if (!entry.is_ignored()) entry.create(bind_definition(create, run.context()));
}

void run_definition(StatementRun& run, const syntax::CreateSchema& create) {
  create_schema(run.catalog(), create);
}

void run_definition(StatementRun& run, const syntax::Drop& drop) { drop_entry(run.catalog(), drop); }

void register_table(const CatalogView& catalog, const TablePtr& table) {
  const std::string name = table->name();
  if (const auto found = catalog.find(Namespace::Relation, {}, name); found && found->entry->as<TableEntry>())
    fail(ErrorKind::Catalog, "A table named \"{}\" already exists", found->entry->name);
  NewEntry(catalog, ObjectKind::View, {name}, true, syntax::OnConflict::Replace)
      .create(RegisteredEntry{table});
}

void unregister_table(const CatalogView& catalog, const std::string& name) {
  if (const auto found = catalog.find(Namespace::Relation, {}, name);
      found && found->entry->as<RegisteredEntry>())
    drop_entry(catalog, {ObjectKind::View, {name}});
}

}  // namespace thresher
