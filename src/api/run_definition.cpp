#include "api/run_definition.h"

#include "api/write_rows.h"
#include "base/error.h"
#include "binder/binder.h"
#include "binder/table_definition.h"
#include "catalog/alterations.h"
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
  const NewEntry entry = new_entry(run, ObjectKind::Table, create);
  if (entry.is_ignored()) return;
  TableDefinition definition(run.context(), entry.schema(), create.name.text);
  definition.add_columns(create.elements.columns);
  definition.add_constraints(create.elements.constraints);
  const auto schema = std::make_shared<const TableSchema>(definition.schema());
  entry.create(TableEntry{
      schema,
      make_empty_table(run, create.name.text, schema->fields())->with_key_columns(schema->key_columns())});
}

void run_definition(StatementRun& run, const syntax::CreateView& create) {
  const NewEntry entry = new_entry(run, ObjectKind::View, create);
  if (entry.is_ignored()) return;
  // The query is bound only to check it, with the names that it will see when it is used.
  const CatalogView within = run.catalog().from_within(entry.schema());
  const BindContext& outer = run.context();
  plan_stored_rows(*create.query, create.columns,
                   {within, outer.functions, outer.host, outer.dialect, outer.start_time, outer.run,
                    outer.parameters, outer.files, outer.lake_tables, outer.sequences, outer.session});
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

void run_definition(StatementRun& run, const syntax::CreateSequence& create) {
  const NewEntry entry = new_entry(run, ObjectKind::Sequence, create);
  SequenceRules rules{.increment = create.increment.value_or(1), .cycles = create.cycles};
  const bool ascends = rules.increment >= 0;
  rules.min = create.min.value_or(ascends ? 1 : INT64_MIN);
  rules.max = create.max.value_or(ascends ? INT64_MAX : -1);
  rules.start = create.start.value_or(ascends ? rules.min : rules.max);
  entry.create(locate_errors(create.name.offset, [&] { return SequenceEntry::create(rules); }));
}

void run_definition(StatementRun& run, const syntax::Comment& comment) {
  if (comment.column) {
    // Only binding a view tells its columns.
    const syntax::QualifiedName& name = comment.name;
    const syntax::Select all = syntax::select_all_from(
        syntax::make_table(name.offset, syntax::NamedTable{name.text, name.qualifiers}));
    TableSchema::of(plan_query({.body = all}, run.context()).fields())
        .column_named(*comment.column, name.text);
  }
  set_comment(run.catalog(), comment);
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
