#include "api/run_alter.h"

#include <numeric>

#include "api/table_change.h"
#include "base/error.h"
#include "binder/constraint_checker.h"
#include "binder/table_definition.h"
#include "catalog/alterations.h"
#include "catalog/definitions.h"

namespace thresher {

namespace {

using syntax::Alter;

/// Finds the object once it is this statement's turn to write.
std::optional<FoundEntry> find_to_alter(StatementRun& run, syntax::ObjectKind kind,
                                        const syntax::QualifiedName& name, bool if_exists) {
  run.stay_on_driver();
  const std::optional<FoundEntry> found = find_object(run.catalog(), kind, name, if_exists);
  if (!found) return std::nullopt;
  run.take_write_turn(found->schema.catalog);
  return find_object(run.catalog(), kind, name, if_exists);
}

TableDefinition definition_of(StatementRun& run, const FoundEntry& table) {
  return {run.context(), table.schema, table.entry->name, table.table_schema()};
}

/// Checks the rows against what `next` adds to the table's definition, and puts it in the table's place.
void replace_table(StatementRun& run, const FoundEntry& table, const EntryPtr& next,
                   std::optional<size_t> retyped = std::nullopt) {
  ConstraintChecker(run.context(), {table.schema, next},
                    run.catalog().transaction().snapshot(table.schema.catalog))
      .check_altered(table.table_schema(), retyped);
  run.catalog().put(table.schema, next);
}

std::vector<std::optional<size_t>> unmoved_columns(const FoundEntry& table) {
  std::vector<std::optional<size_t>> sources(table.table_schema().columns.size());
  std::iota(sources.begin(), sources.end(), size_t{0});
  return sources;
}

/// The table with one more column at its end, which has `value` in every row, or NULL if that is null.
EntryPtr with_new_column(StatementRun& run, const FoundEntry& table, const TableSchema::Column& column,
                         const syntax::ExpressionPtr& value) {
  TableSchema schema = table.table_schema();
  schema.columns.push_back(column);
  std::vector<std::optional<size_t>> sources = unmoved_columns(table);
  sources.emplace_back();
  const FoundEntry wider{table.schema, with_columns(*table.entry, std::move(schema), sources)};
  if (!value) return wider.entry;
  const syntax::Update update{.assignments = {{{column.name}, value}}};
  TableChange change(run, wider, plan_changes(update, wider, run.context()));
  change.run(Explaining::No);
  return change.result();
}

void alter_table(StatementRun& run, const FoundEntry& table, const Alter::Add& add) {
  const auto& [columns, constraints] = add.elements;
  if (!columns.empty() && table.table_schema().find_column(columns[0].name.text)) {
    if (add.if_not_exists) return;
    fail_at(columns[0].name.offset, ErrorKind::Catalog, "The table \"{}\" already has a column named \"{}\"",
            table.entry->name, columns[0].name.text);
  }
  TableDefinition definition = definition_of(run, table);
  definition.add_columns(columns);
  definition.add_constraints(constraints);
  EntryPtr next = table.entry;
  if (!columns.empty()) {
    const TableSchema::Column& added = definition.schema().columns.back();
    next = with_new_column(run, table, added,
                           added.default_value
                               ? syntax::make_expression(added.default_value->offset, syntax::Default{})
                               : nullptr);
  }
  replace_table(run, table, with_schema(*next, definition.schema()));
}

void alter_table(StatementRun& run, const FoundEntry& table, const Alter::SetType& change) {
  refuse_if_in_foreign_key(run.catalog(), table, change.column, "given another type");
  TableDefinition definition = definition_of(run, table);
  const size_t field = definition.set_type(change);
  // The new values go into a column of their own, which then takes the place of the old one.
  TableSchema::Column scratch{UINT32_MAX, change.column.text, definition.schema().columns[field].type};
  while (table.table_schema().find_column(scratch.name)) scratch.name += '_';
  const EntryPtr wider = with_new_column(
      run, table, scratch,
      change.value
          ? change.value
          : syntax::make_expression(change.column.offset, syntax::ColumnName{"", change.column.text}));
  std::vector<std::optional<size_t>> sources = unmoved_columns(table);
  sources[field] = sources.size();
  replace_table(run, table, with_columns(*wider, definition.schema(), sources), field);
}

void alter_table(StatementRun& run, const FoundEntry& table, const Alter::SetDefault& change) {
  TableDefinition definition = definition_of(run, table);
  definition.set_default(change.column, change.value);
  replace_table(run, table, with_schema(*table.entry, definition.schema()));
}

void alter_table(StatementRun& run, const FoundEntry& table, const Alter::SetRequired& change) {
  TableDefinition definition = definition_of(run, table);
  definition.set_required(change.column, change.is_required);
  replace_table(run, table, with_schema(*table.entry, definition.schema()));
}

void alter_table(StatementRun& /*run*/, const FoundEntry& table, const Alter::Compact& /*compact*/) {
  fail(ErrorKind::NotImplemented,
       "OPTIMIZE takes a lake table, which \"{}\" is not. CHECKPOINT compacts a database", table.entry->name);
}

}  // namespace

void run_definition(StatementRun& run, const Alter& alter) {
  const std::optional<FoundEntry> found = find_to_alter(run, alter.kind, alter.name, alter.if_exists);
  if (!found) return;
  std::visit(
      [&](const auto& action) {
        if constexpr (requires { alter_table(run, *found, action); }) {
          alter_table(run, *found, action);
        } else {
          alter_entry(run.catalog(), *found, action);
        }
      },
      alter.action);
}

void run_definition(StatementRun& run, const syntax::CreateIndex& create) {
  const SchemaRef schema = find_to_alter(run, syntax::ObjectKind::Table, create.table, false).value().schema;
  const syntax::QualifiedName name{
      create.name.text, create.name.offset, {schema.catalog->name(), schema.name}};
  if (find_table_of_index(run.catalog(), name, true)) {
    if (create.on_conflict == syntax::OnConflict::Ignore) return;
    if (create.on_conflict == syntax::OnConflict::Fail)
      fail_at(name.offset, ErrorKind::Catalog, "An index named \"{}\" already exists", name.text);
    drop_entry(run.catalog(), {syntax::ObjectKind::Index, name});
  }
  const FoundEntry table = find_object(run.catalog(), syntax::ObjectKind::Table, create.table).value();
  TableDefinition definition = definition_of(run, table);
  definition.add_index(create);
  replace_table(run, table, with_schema(*table.entry, definition.schema()));
}

}  // namespace thresher
