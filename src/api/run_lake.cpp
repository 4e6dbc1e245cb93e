#include "api/run_lake.h"

#include "api/lake_write.h"
#include "api/write_rows.h"
#include "base/names.h"
#include "binder/bind_copy.h"
#include "binder/binder.h"
#include "binder/lake_writes.h"
#include "formats/files/field_names.h"
#include "lake/data_files.h"
#include "lake/folder_catalog.h"
#include "lake/iceberg/rest_catalog.h"
#include "syntax/parser.h"
#include "types/value_text.h"

namespace thresher {

namespace {

using lake::Operation;

void check_lake_access(StatementRun& run, const CatalogPtr& catalog) {
  if (catalog->is_read_only())
    fail(ErrorKind::Transaction, "Cannot write to the database \"{}\": it is attached read-only",
         catalog->name());
  if (run.is_in_transaction())
    fail(ErrorKind::Transaction, "A write to a lake commits at once, so it cannot be part of a transaction");
}

LakeWrite start_lake_write(StatementRun& run, const LakeName& name, Operation operation) {
  check_lake_access(run, name.schema.catalog);
  return {run, name, run.context().lake_tables.get(name.home), operation};
}

/// RETURNING runs first, so that a statement that raises has changed nothing.
Cursor commit_lake_write(StatementRun& run, LakeWrite& write, const syntax::WriteTarget& target,
                         std::span<const ChangedRows> changed, bool is_merge, Cursor outcome) {
  if (!target.returning.empty()) {
    Cursor rows =
        run_to_end(run, run.start(plan_returning(target, write.entry(), changed, is_merge, run.context())));
    if (outcome.kind() == Cursor::Kind::Status) outcome = std::move(rows);
  }
  write.commit();
  return outcome;
}

Cursor insert_into_lake(StatementRun& run, LakeWrite& write, const syntax::Insert& insert,
                        Explaining explaining) {
  Plan rows = plan_insert(insert, write.entry(), run.context()).plan;
  take_write(rows);
  if (explaining == Explaining::Plan) return write.add_rows(std::move(rows), explaining);
  if (insert.overwrites) write.remove_all_rows();
  std::vector<ChangedRows> changed;
  if (!insert.target.returning.empty()) {
    const TableSchema& schema = write.entry().table_schema();
    for (size_t i = 0; i < rows.result.size(); ++i) rows.result[i].name = schema.columns[i].name;
    changed.push_back({RowChange::Insert, store_result(run, run.start(std::move(rows)), "new rows")});
    rows = plan_scan(run, changed[0].rows);
  }
  Cursor outcome = write.add_rows(std::move(rows), explaining);
  return commit_lake_write(run, write, insert.target, changed, false, std::move(outcome));
}

template <typename Statement>
std::optional<Cursor> change_lake(StatementRun& run, const Statement& statement, Operation operation,
                                  Explaining explaining) {
  const std::optional<LakeName> name = find_lake_target(statement.target.table, run.context());
  if (!name) return std::nullopt;
  LakeWrite write = start_lake_write(run, *name, operation);
  std::vector<ChangedRows> changed;
  Cursor outcome =
      write.change_rows(plan_changes(statement, write.entry(), run.context()), explaining, changed);
  if (explaining == Explaining::Plan) return outcome;
  return commit_lake_write(run, write, statement.target, changed, operation == Operation::Merge,
                           std::move(outcome));
}

/// `rows` is absent for a table without any.
Cursor create_in_lake(StatementRun& run, const LakeName& name, const lake::NewTable& table,
                      std::optional<Plan> rows, Explaining explaining) {
  // Some catalogs make the table as soon as they are asked where it would be.
  if (explaining == Explaining::Plan) return explain_here(run, run.optimize(std::move(rows).value()).plan);
  const auto draft = [&] { return name.home->draft(table, run.files().access()); };
  LakeWrite write(run, name, {name.home, lake::naming_table(name.home->name, draft)}, Operation::Append);
  Cursor outcome = rows ? write.add_rows(std::move(*rows), explaining) : Cursor::done();
  write.commit(true);
  return outcome;
}

/// Nothing if the statement is about another table. `is_taken` says that it has nothing to do.
template <typename Create>
std::optional<LakeName> find_new_lake_table(StatementRun& run, const Create& create, bool& is_taken) {
  std::optional<LakeName> name =
      create.is_temporary ? std::nullopt : find_in_lake(create.name, run.catalog());
  if (!name && !create.options.is_empty())
    fail_at(create.name.offset, ErrorKind::NotImplemented,
            "Not supported: PARTITIONED BY and WITH for a table that is not in an attached lake");
  if (!name) return name;
  check_lake_access(run, name->schema.catalog);
  is_taken = run.context().lake_tables.find(name->home).has_value();
  if (is_taken && create.on_conflict == syntax::OnConflict::Fail)
    fail_at(create.name.offset, ErrorKind::Catalog, "A table named \"{}\" already exists", create.name.text);
  if (is_taken && create.on_conflict == syntax::OnConflict::Replace)
    fail_at(create.name.offset, ErrorKind::NotImplemented,
            "Not supported: replacing a lake table. INSERT OVERWRITE replaces its rows");
  return name;
}

syntax::TableOptions take_table_options(NamedOptions& given, const std::vector<Field>& fields,
                                        size_t offset) {
  syntax::TableOptions options;
  for (const std::string& text : given.take_texts({"partition_by"})) {
    const bool is_column = find_field(fields, text) || !text.ends_with(')');
    options.partitions.push_back(is_column ? syntax::PartitionTerm{{text}}
                                           : syntax::parse_partition_term(text));
    options.partitions.back().column.offset = offset;
  }
  const std::optional<Value> properties = given.take({"table_properties"});
  if (!properties) return options;
  if (properties->type().id() != TypeId::Struct || properties->is_null())
    given.refuse("a struct, such as {'owner': 'sales'}");
  for (size_t i = 0; i < properties->children().size(); ++i)
    options.properties[properties->type().children()[i].name] = value_text(properties->children()[i]);
  return options;
}

void check_same_partitions(const syntax::TableOptions& options, const LakeWrite& write) {
  const auto is_same = [&](const syntax::PartitionTerm& term, const lake::PartitionField& field) {
    return term.transform == field.transform &&
           same_name(term.column.text, write.entry().table_schema().columns[field.field].name);
  };
  if (!options.partitions.empty() &&
      !std::ranges::equal(options.partitions, write.rules().partitions, is_same))
    fail(ErrorKind::Binder, "PARTITION_BY differs from how the table is partitioned. Leave it out");
}

}  // namespace

CatalogPtr open_lake(const syntax::Attach& attach, const std::string& name, const Parameters& parameters,
                     StoreAccess access) {
  Stores stores(std::move(access));
  const lake::Format format = attach.type == "delta" ? lake::Format::Delta : lake::Format::Iceberg;
  const bool has_endpoint = std::ranges::any_of(stores.access().secrets, [](const Secret& secret) {
    return secret.type == "iceberg" && !secret.option("endpoint").empty();
  });
  const bool is_service = !attach.options.empty() || (format == lake::Format::Iceberg && has_endpoint &&
                                                      attach.path.text.find('/') == std::string::npos);
  return std::make_shared<Catalog>(
      name,
      is_service ? lake::make_rest_catalog(attach.path.text, name,
                                           bind_single_options(attach.options, parameters), stores.access())
                 : lake::make_folder_catalog(format, attach.path.text, name, stores),
      attach.is_read_only);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Insert& insert, Explaining explaining) {
  const std::optional<LakeName> name = find_lake_target(insert.target.table, run.context());
  if (!name && insert.overwrites)
    fail_at(insert.target.table.offset, ErrorKind::NotImplemented,
            "Not supported: INSERT OVERWRITE, other than of a lake table");
  if (!name) return std::nullopt;
  LakeWrite write =
      start_lake_write(run, *name, insert.overwrites ? Operation::Overwrite : Operation::Append);
  return insert_into_lake(run, write, insert, explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Update& update, Explaining explaining) {
  return change_lake(run, update, update.assignments.empty() ? Operation::Delete : Operation::Update,
                     explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Merge& merge, Explaining explaining) {
  return change_lake(run, merge, Operation::Merge, explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CopyFrom& copy, Explaining explaining) {
  const std::optional<LakeName> name = find_lake_target(copy.table, run.context());
  if (!name) return std::nullopt;
  LakeWrite write = start_lake_write(run, *name, Operation::Append);
  return insert_into_lake(run, write, as_insert(copy, write.entry(), run.context()), explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Copy& copy, Explaining explaining) {
  NamedOptions given = options_of_copy(copy, run.context());
  const std::string kind = fold_case(value_text(given.take({"format"}).value_or(Value())));
  if (kind != "delta" && kind != "iceberg") return std::nullopt;
  if (copy.path.text.empty()) fail_at(copy.path.offset, ErrorKind::Binder, "COPY needs a path");
  const lake::Format format = kind == "delta" ? lake::Format::Delta : lake::Format::Iceberg;
  const LakeName name = find_in_lake(copy.path.text, run.catalog())
                            .value_or(lake_at_path(format, copy.path.text, run.catalog()));
  if (name.home->format != format) given.refuse("the format of the attached lake");
  check_lake_access(run, name.schema.catalog);

  Plan rows = plan_stored_rows(*copy.query, {}, run.context());
  const syntax::TableOptions options = take_table_options(given, rows.fields(), copy.path.offset);
  std::string_view existing;
  for (const std::string_view way : {"append", "overwrite", "if_not_exists"}) {
    if (given.take_flag({way}).value_or(false) && !std::exchange(existing, way).empty())
      given.refuse("the place of the other ways to treat a table");
  }
  given.finish();
  if (!run.context().lake_tables.find(name.home)) {
    const lake::NewTable table = bind_new_lake_table(format, rows.fields(), options);
    return create_in_lake(run, name, table, std::move(rows), explaining);
  }
  if (existing == "if_not_exists") return Cursor::counted(0);
  if (existing.empty()) {
    fail_at(copy.path.offset, ErrorKind::Catalog,
            "There is a table at '{}' already. APPEND adds to its rows, and OVERWRITE replaces them",
            name.home->name);
  }
  const syntax::Insert insert{.by_name = true, .query = copy.query, .overwrites = existing == "overwrite"};
  LakeWrite write = start_lake_write(run, name, insert.overwrites ? Operation::Overwrite : Operation::Append);
  check_same_partitions(options, write);
  return insert_into_lake(run, write, insert, explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateTableAs& create,
                                  Explaining explaining) {
  bool is_taken = false;
  const std::optional<LakeName> name = find_new_lake_table(run, create, is_taken);
  if (!name) return std::nullopt;
  if (is_taken) return Cursor::done();
  Plan rows = plan_stored_rows(*create.query, create.columns, run.context());
  const lake::NewTable table = bind_new_lake_table(name->home->format, rows.fields(), create.options);
  return create_in_lake(run, *name, table, std::move(rows), explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateTable& create,
                                  Explaining explaining) {
  bool is_taken = false;
  const std::optional<LakeName> name = find_new_lake_table(run, create, is_taken);
  if (!name) return std::nullopt;
  if (is_taken) return Cursor::done();
  lake::NewTable table = bind_new_lake_table(
      name->home->format, bind_lake_columns(create.elements, run.context()), create.options);
  for (size_t i = 0; i < table.fields.size(); ++i)
    table.is_required[i] = create.elements.columns[i].is_required;
  return create_in_lake(run, *name, table, std::nullopt, explaining);
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::CreateSchema& create,
                                  Explaining /*explaining*/) {
  syntax::Qualifiers parts = create.name.qualifiers;
  parts.push_back(create.name.text);
  const std::optional<SchemaRef> schema = run.catalog().find_lake_schema(parts);
  if (!schema || schema->name != create.name.text) return std::nullopt;
  check_lake_access(run, schema->catalog);
  const bool is_new = lake::naming_table(schema->name, [&] {
    return schema->catalog->lake()->create_schema(schema->name, run.files().access());
  });
  if (!is_new && create.on_conflict != syntax::OnConflict::Ignore)
    fail_at(create.name.offset, ErrorKind::Catalog, "A schema named \"{}\" already exists", schema->name);
  return Cursor::done();
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Alter& alter, Explaining /*explaining*/) {
  const std::optional<LakeName> name = find_lake_target(alter.name, run.context());
  if (!name) return std::nullopt;
  if (alter.if_exists && !run.context().lake_tables.find(name->home)) return Cursor::done();
  const auto* add = std::get_if<syntax::Alter::Add>(&alter.action);
  if (add == nullptr && !std::holds_alternative<syntax::Alter::Compact>(alter.action))
    fail_at(alter.name.offset, ErrorKind::NotImplemented,
            "Not supported: altering a lake table, other than by ADD COLUMN");
  LakeWrite write = start_lake_write(run, *name, add != nullptr ? Operation::AddColumn : Operation::Compact);
  if (add == nullptr) {
    write.compact();
  } else {
    const Field column = bind_lake_columns(add->elements, run.context())[0];
    const syntax::ColumnDefinition& written = add->elements.columns[0];
    if (write.entry().table_schema().find_column(column.name)) {
      if (add->if_not_exists) return Cursor::done();
      fail_at(written.name.offset, ErrorKind::Catalog, R"(The table "{}" already has a column named "{}")",
              name->name, column.name);
    }
    if (written.is_required)
      fail_at(written.name.offset, ErrorKind::NotImplemented,
              "Not supported: adding a NOT NULL column to a lake table");
    write.add_column({column.name, lake::column_type_for(column, name->home->format)});
  }
  write.commit();
  return Cursor::done();
}

std::optional<Cursor> run_on_lake(StatementRun& run, const syntax::Drop& drop, Explaining /*explaining*/) {
  FileAccess& access = run.files().access();
  bool was_there = false;
  if (drop.kind == syntax::ObjectKind::Schema) {
    syntax::Qualifiers parts = drop.name.qualifiers;
    parts.push_back(drop.name.text);
    const std::optional<SchemaRef> schema = run.catalog().find_lake_schema(parts);
    if (!schema || schema->name != drop.name.text) return std::nullopt;
    check_lake_access(run, schema->catalog);
    if (drop.cascades)
      fail_at(drop.name.offset, ErrorKind::NotImplemented, "Not supported: CASCADE in a lake");
    was_there = schema->catalog->lake()->drop_schema(schema->name, access);
  } else {
    const auto name =
        drop.kind == syntax::ObjectKind::Table ? find_lake_target(drop.name, run.context()) : std::nullopt;
    if (!name) return std::nullopt;
    check_lake_access(run, name->schema.catalog);
    was_there = name->home->drop(access);
  }
  if (!was_there && !drop.if_exists)
    fail_at(drop.name.offset, ErrorKind::Catalog, "There is nothing named \"{}\" in that lake",
            drop.name.text);
  return Cursor::done();
}

}  // namespace thresher
