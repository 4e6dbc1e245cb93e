#include "catalog/alterations.h"

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "base/names.h"
#include "catalog/definitions.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

using Constraint = TableSchema::Constraint;

std::vector<std::optional<size_t>> first_positions(size_t count) {
  std::vector<std::optional<size_t>> positions(count);
  std::iota(positions.begin(), positions.end(), size_t{0});
  return positions;
}

std::vector<EntryPtr> referring_tables(const CatalogView& view, const FoundEntry& table) {
  return tables_referring_to(view.transaction().snapshot(table.schema.catalog), fold_case(table.schema.name),
                             table.entry->name);
}

/// The name of a table that has a foreign key to these columns of `table`, if there is one.
std::optional<std::string> find_reference(
    const CatalogView& view, const FoundEntry& table,
    const std::function<bool(const std::vector<uint32_t>&)>& are_meant) {
  for (const EntryPtr& other : referring_tables(view, table)) {
    for (const Constraint& key : other->as<TableEntry>()->schema->constraints) {
      if (key.refers_to(table.entry->name) && are_meant(key.referenced_columns)) return other->name;
    }
  }
  return std::nullopt;
}

EntryPtr with_references_renamed(const CatalogEntry& table, std::string_view old_name,
                                 const std::string& new_name) {
  TableSchema schema = *table.as<TableEntry>()->schema;
  for (Constraint& constraint : schema.constraints) {
    if (constraint.refers_to(old_name)) constraint.referenced_table = new_name;
  }
  return with_schema(table, std::move(schema));
}

/// Takes out of `schema` what reads the column of `old` at `position`. Without CASCADE, that may only be
/// checks of the column alone.
void drop_dependents(const TableSchema& old, size_t position, bool cascades, TableSchema& schema) {
  const TableSchema::Column& column = old.columns[position];
  const auto allow = [&](std::string_view kind, const std::string& name) {
    if (!cascades) {
      fail(ErrorKind::Catalog,
           "The column \"{}\" cannot be dropped, because the {} \"{}\" has it. CASCADE drops both",
           column.name, kind, name);
    }
    return true;
  };
  const auto reads_it = [&](const syntax::ExpressionPtr& expression) {
    return std::ranges::count(old.columns_in(expression), position) > 0;
  };
  std::erase_if(schema.constraints, [&](const Constraint& constraint) {
    return std::ranges::count(constraint.columns, column.id) > 0 &&
           ((constraint.condition && constraint.columns.size() == 1) || allow("constraint", constraint.name));
  });
  std::erase_if(schema.indexes, [&](const TableSchema::Index& index) {
    return std::ranges::any_of(index.keys, reads_it) && allow("index", index.name);
  });
  std::erase_if(schema.columns, [&](const TableSchema::Column& other) { return other.id == column.id; });
  for (size_t other = 0; other < old.columns.size(); ++other) {
    const TableSchema::Column& reader = old.columns[other];
    if (reader.generated && schema.find_column(reader.name) && reads_it(reader.generated) &&
        allow("generated column", reader.name))
      drop_dependents(old, other, cascades, schema);
  }
}

EntryPtr with_column_comment(const CatalogEntry& entry, const syntax::Identifier& column,
                             const std::optional<std::string>& text) {
  if (const auto* table = entry.as<TableEntry>()) {
    TableSchema schema = *table->schema;
    schema.columns[schema.column_named(column, entry.name)].comment = text;
    return with_schema(entry, std::move(schema));
  }
  if (entry.as<ViewEntry>() == nullptr)
    fail(ErrorKind::NotImplemented, "Not supported: a comment on a column of registered data");
  ViewEntry view = *entry.as<ViewEntry>();
  view.column_comments.erase(fold_case(column.text));
  if (text) view.column_comments.emplace(fold_case(column.text), *text);
  return entry.with(std::move(view));
}

FoundEntry find_commented(const CatalogView& view, const syntax::Comment& comment) {
  const syntax::QualifiedName& name = comment.name;
  if (comment.kind == syntax::ObjectKind::Index) return find_table_of_index(view, name).value();
  if (comment.kind == syntax::ObjectKind::Schema) {
    syntax::Qualifiers parts = name.qualifiers;
    parts.push_back(name.text);
    const SchemaRef schema = view.schema_to_create_in(parts);
    return {schema, find_entry(view.transaction().snapshot(schema.catalog), {fold_case(schema.name)})};
  }
  // COMMENT ON TABLE and ON COLUMN serve for views too.
  if (auto found = view.find(Namespace::Relation, name.qualifiers, name.text);
      found && comment.kind == syntax::ObjectKind::Table)
    return std::move(*found);
  return find_object(view, comment.kind, name).value();
}

}  // namespace

EntryPtr with_columns(const CatalogEntry& table, TableSchema schema,
                      std::span<const std::optional<size_t>> sources) {
  const MemoryTablePtr rows = table.as<TableEntry>()
                                  ->rows->with_columns(table.name, schema.fields(), sources)
                                  ->with_key_columns(schema.key_columns());
  return table.with(TableEntry{std::make_shared<const TableSchema>(std::move(schema)), rows});
}

EntryPtr with_schema(const CatalogEntry& table, TableSchema schema) {
  const std::vector<std::optional<size_t>> sources = first_positions(schema.columns.size());
  return with_columns(table, std::move(schema), sources);
}

void refuse_if_in_foreign_key(const CatalogView& view, const FoundEntry& table,
                              const syntax::Identifier& column, std::string_view change) {
  const TableSchema& schema = table.table_schema();
  const uint32_t id = schema.columns[schema.column_named(column, table.entry->name)].id;
  const auto has_it = [&](const std::vector<uint32_t>& ids) { return std::ranges::count(ids, id) > 0; };
  std::optional<std::string> owner = find_reference(view, table, has_it);
  for (const Constraint& constraint : schema.constraints) {
    if (constraint.kind == Constraint::Kind::ForeignKey && has_it(constraint.columns))
      owner = table.entry->name;
  }
  if (owner) {
    fail_at(
        column.offset, ErrorKind::Catalog,
        "The column \"{}\" cannot be {}, because a foreign key of \"{}\" has it. Drop that constraint first",
        column.text, change, *owner);
  }
}

void alter_entry(const CatalogView& view, const FoundEntry& found, const syntax::Alter::Rename& rename) {
  const auto& [name, offset] = rename.new_name;
  const CatalogEntry& old = *found.entry;
  const SchemaRef& schema = found.schema;
  const EntryPtr namesake =
      find_entry(view.transaction().snapshot(schema.catalog), schema.key_of(old.space(), name));
  if (namesake && !same_name(name, old.name))
    fail_at(offset, ErrorKind::Catalog, "A {} named \"{}\" already exists", namesake->noun(), namesake->name);
  if (old.as<SequenceEntry>() != nullptr) {
    if (const std::vector<FoundEntry> tables = tables_drawing_from(view, found); !tables.empty()) {
      fail_at(offset, ErrorKind::Catalog,
              "The sequence \"{}\" cannot be renamed while it gives a default of \"{}\"", old.name,
              tables[0].entry->name);
    }
  }
  EntryPtr renamed = std::make_shared<const CatalogEntry>(name, old.definition, old.comment);
  if (old.as<TableEntry>() != nullptr) {
    for (const EntryPtr& other : referring_tables(view, found))
      view.put(schema, with_references_renamed(*other, old.name, name));
    renamed = with_references_renamed(*renamed, old.name, name);
  }
  view.transaction().put(schema.catalog, schema.key_of(old.space(), old.name), nullptr);
  view.put(schema, renamed);
}

void alter_entry(const CatalogView& view, const FoundEntry& table,
                 const syntax::Alter::RenameColumn& rename) {
  TableSchema schema = table.table_schema();
  const std::string& new_name = rename.new_name.text;
  const size_t position = schema.column_named(rename.column, table.entry->name);
  if (schema.find_column(new_name).value_or(position) != position) {
    fail_at(rename.new_name.offset, ErrorKind::Catalog, "The table \"{}\" already has a column named \"{}\"",
            table.entry->name, new_name);
  }
  schema.columns[position].name = new_name;
  const auto follow = [&](syntax::ExpressionPtr& expression) {
    if (!expression) return;
    const std::vector<size_t> before = table.table_schema().columns_in(expression);
    expression = syntax::rewrite_names(expression, [&](syntax::ColumnName name) {
      std::string& column = name.table.empty() ? name.column : name.table;
      if (same_name(column, rename.column.text)) column = new_name;
      return name;
    });
    if (schema.columns_in(expression) != before) {
      fail_at(rename.new_name.offset, ErrorKind::Catalog,
              "A lambda of the table has a parameter named \"{}\"", new_name);
    }
  };
  for (TableSchema::Column& column : schema.columns) follow(column.generated);
  for (Constraint& constraint : schema.constraints) follow(constraint.condition);
  for (TableSchema::Index& index : schema.indexes) std::ranges::for_each(index.keys, follow);
  view.put(table.schema, with_schema(*table.entry, std::move(schema)));
}

void alter_entry(const CatalogView& view, const FoundEntry& table, const syntax::Alter::DropColumn& drop) {
  const TableSchema& old = table.table_schema();
  if (drop.if_exists && !old.find_column(drop.column.text)) return;
  refuse_if_in_foreign_key(view, table, drop.column, "dropped");
  TableSchema schema = old;
  locate_errors(drop.column.offset, [&] {
    drop_dependents(old, old.column_named(drop.column, table.entry->name), drop.cascades, schema);
    if (schema.stored_columns().empty())
      fail(ErrorKind::Catalog, "The last column of \"{}\" cannot be dropped", table.entry->name);
  });
  std::vector<std::optional<size_t>> sources;
  for (const TableSchema::Column& column : schema.columns) sources.emplace_back(old.position_of(column.id));
  view.put(table.schema, with_columns(*table.entry, std::move(schema), sources));
}

void alter_entry(const CatalogView& view, const FoundEntry& table,
                 const syntax::Alter::DropConstraint& drop) {
  TableSchema schema = table.table_schema();
  std::vector<std::string> names;
  for (const Constraint& constraint : schema.constraints) names.push_back(constraint.name);
  const auto is_named = [&](const Constraint& each) { return same_name(each.name, drop.name.text); };
  if (std::erase_if(schema.constraints, is_named) == 0) {
    if (drop.if_exists) return;
    fail_at(drop.name.offset, ErrorKind::Catalog, "The table \"{}\" has no constraint named \"{}\"{}",
            table.entry->name, drop.name.text, suggestion(drop.name.text, names));
  }
  const auto lacks_key = [&](const std::vector<uint32_t>& ids) { return !schema.has_unique_constraint(ids); };
  if (const std::optional<std::string> other = find_reference(view, table, lacks_key)) {
    fail_at(drop.name.offset, ErrorKind::Catalog,
            "The constraint \"{}\" cannot be dropped, because a foreign key of \"{}\" refers to it",
            drop.name.text, *other);
  }
  view.put(table.schema, with_schema(*table.entry, std::move(schema)));
}

void set_comment(const CatalogView& view, const syntax::Comment& comment) {
  locate_errors(comment.name.offset, [&] {
    const auto [schema, entry, lake_rows] = find_commented(view, comment);
    view.transaction().check_writable(schema.catalog);
    if (comment.column) return view.put(schema, with_column_comment(*entry, *comment.column, comment.text));
    const auto* table = entry->as<TableEntry>();
    if (comment.kind == syntax::ObjectKind::Index) {
      TableSchema altered = *table->schema;
      for (TableSchema::Index& index : altered.indexes) {
        if (same_name(index.name, comment.name.text)) index.comment = comment.text;
      }
      return view.put(schema, with_schema(*entry, std::move(altered)));
    }
    const auto commented = std::make_shared<const CatalogEntry>(entry->name, entry->definition, comment.text);
    // A table counts as altered, so that no merge of its rows loses the comment.
    view.put(schema, table != nullptr ? with_schema(*commented, *table->schema) : commented);
  });
}

}  // namespace thresher
