#include "api/error_report.h"
#include "api/run_alter.h"
#include "api/run_change.h"
#include "api/run_definition.h"
#include "api/run_transfer.h"
#include "api/write_rows.h"
#include "catalog/creation_order.h"
#include "catalog/definitions.h"
#include "storage/memory_table_writer.h"
#include "syntax/parser.h"

namespace thresher {

namespace {

template <typename Node, typename... Nodes>
constexpr bool kIsOneOf = (std::is_same_v<Node, Nodes> || ...);

/// Runs one of the statements that EXPORT DATABASE writes. A table's file is looked for in `folder`, which
/// may have moved since.
void run_imported(StatementRun& run, const syntax::Statement& statement, const std::string& folder) {
  using namespace syntax;
  std::visit(
      [&]<typename Node>(const Node& node) {
        if constexpr (std::is_same_v<Node, CopyFrom>) {
          CopyFrom copy = node;
          copy.path.text = join_path(folder, FileEntry{node.path.text}.name());
          run_write(run, copy, Explaining::No);
        } else if constexpr (std::is_same_v<Node, CreateView>) {
          // It is not checked, since a view whose table or file is gone must not keep the rest from being
          // restored.
          NewEntry(run.catalog(), ObjectKind::View, node.name, node.is_temporary, node.on_conflict)
              .create(ViewEntry{node.query, node.columns, node.text});
        } else if constexpr (std::is_same_v<Node, QueryPtr>) {
          discard(run_query(run, *node, Explaining::No));
        } else if constexpr (kIsOneOf<Node, CreateSchema, CreateType, CreateSequence, CreateMacro,
                                      CreateTable, CreateIndex, Comment, Alter>) {
          run_definition(run, node);
        } else {
          fail(ErrorKind::InvalidInput,
               "IMPORT DATABASE runs only the kinds of statement that EXPORT DATABASE writes");
        }
      },
      statement.node);
}

void import_script(StatementRun& run, const std::string& folder, std::string_view name) {
  Stores& stores = run.files().access().stores();
  const std::string path = join_path(folder, name);
  const InputFilePtr file = stores.of(path)->open(stores.look_up(path));
  const std::string sql = file->read_text(0, file->size());
  try {
    for (const syntax::Statement& statement : syntax::parse(sql)) run_imported(run, statement, folder);
  } catch (const Error& error) {
    fail(error.kind(), "In '{}': {}", path, with_excerpt(error, sql).what());
  }
}

/// A table's definition with its rows, or with none. They are written again, since two databases share no
/// storage.
TableEntry copy_table(StatementRun& run, const FoundEntry& table, bool copies_data) {
  const auto schema = std::make_shared<const TableSchema>(table.table_schema());
  const MemoryTablePtr empty =
      make_empty_table(run, table.entry->name, schema->fields())->with_key_columns(schema->key_columns());
  if (!copies_data) return {schema, empty};
  const auto writer = make_append_writer(empty, {});
  write_table(run, make_write(plan_scan(run, table.rows()), "Copy"), writer, Explaining::No);
  return {schema, writer->result()};
}

void copy_object(StatementRun& run, const FoundEntry& found, const CatalogPtr& target, bool copies_data) {
  const CatalogView& view = run.catalog();
  CatalogEntry copy = *found.entry;
  const SchemaRef schema{target, found.schema.name};
  if (copy.as<SchemaEntry>() != nullptr) {
    if (view.find_schema(target, copy.name)) return;
    create_schema(view, {{copy.name, 0, {target->name()}}});
  } else if (const EntryPtr taken =
                 find_entry(view.transaction().snapshot(target), schema.key_of(copy.space(), copy.name))) {
    fail(ErrorKind::Catalog, "The database \"{}\" already has a {} named \"{}\"", target->name(),
         taken->noun(), taken->name);
  }
  if (copy.as<TableEntry>() != nullptr) copy.definition = copy_table(run, found, copies_data);
  if (auto* sequence = std::get_if<SequenceEntry>(&copy.definition))
    sequence->counter = std::make_shared<SequenceCounter>(sequence->rules, sequence->position);
  view.put(schema, std::make_shared<const CatalogEntry>(std::move(copy)));
}

/// Inserts a table's rows into its namesake.
void copy_rows(StatementRun& run, const FoundEntry& table, const syntax::Identifier& target) {
  const std::string& name = table.entry->name;
  syntax::Select select{.from = syntax::make_table(
                            0, syntax::NamedTable{name, {table.schema.catalog->name(), table.schema.name}})};
  for (const size_t field : table.table_schema().stored_columns())
    select.items.push_back(
        {syntax::make_expression(0, syntax::ColumnName{"", table.table_schema().columns[field].name})});
  run_write(run,
            syntax::Insert{.target = {.table = {name, target.offset, {target.text, table.schema.name}}},
                           .by_name = true,
                           .query = syntax::make_query(target.offset, std::move(select))},
            Explaining::No);
}

}  // namespace

void run_definition(StatementRun& run, const syntax::ImportDatabase& statement) {
  run.stay_on_driver();
  run.take_write_turn(run.catalog().current_catalog());
  const std::string folder = expand_path(statement.path.text);
  for (const char* script : {"schema.sql", "load.sql"}) import_script(run, folder, script);
}

void run_definition(StatementRun& run, const syntax::CopyDatabase& statement) {
  const auto catalog_named = [&](const syntax::Identifier& name) {
    return locate_errors(name.offset, [&] { return run.catalog().catalog_named(name.text); });
  };
  const CatalogPtr source = catalog_named(statement.source);
  const CatalogPtr target = catalog_named(statement.target);
  if (source == target)
    fail_at(statement.target.offset, ErrorKind::Binder, "A database cannot be copied to itself");
  run.stay_on_driver();
  run.take_write_turn(target);
  for (const FoundEntry& found : in_creation_order(run.catalog(), source)) {
    if (statement.copies_schema) {
      copy_object(run, found, target, statement.copies_data);
    } else if (found.entry->as<TableEntry>() != nullptr) {
      copy_rows(run, found, statement.target);
    }
  }
}

}  // namespace thresher
