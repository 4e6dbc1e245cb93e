#include "catalog/stored_definition.h"

#include <set>

#include "base/error.h"
#include "base/names.h"
#include "catalog/stored_json.h"
#include "syntax/parser.h"
#include "syntax/printer.h"

namespace thresher {

namespace {

using ConstraintKind = TableSchema::Constraint::Kind;
using EntryDefinition = decltype(CatalogEntry::definition);

struct StoredConstraintKind {
  ConstraintKind kind;
  std::string_view name;
};

constexpr StoredConstraintKind kStoredConstraintKinds[] = {{ConstraintKind::PrimaryKey, "primary_key"},
                                                           {ConstraintKind::Unique, "unique"},
                                                           {ConstraintKind::Check, "check"},
                                                           {ConstraintKind::ForeignKey, "foreign_key"}};

// Writing

std::string write_expression(const syntax::ExpressionPtr& expression) {
  return stored_string(syntax::to_exact_sql(*expression));
}

std::string write_ids(const std::vector<uint32_t>& ids) {
  return stored_array(ids, [](uint32_t id) { return std::to_string(id); });
}

std::string write_column(const TableSchema::Column& column) {
  StoredObjectWriter object;
  object.integer("id", column.id).string("name", column.name).json("type", write_type(column.type));
  object.flag("not_null", column.is_required);
  if (column.default_value) object.json("default", write_expression(column.default_value));
  if (column.generated) object.json("generated", write_expression(column.generated));
  if (column.comment) object.string("comment", *column.comment);
  return object.finish();
}

std::string write_constraint(const TableSchema::Constraint& constraint) {
  StoredObjectWriter object;
  object.string(
      "kind", std::ranges::find(kStoredConstraintKinds, constraint.kind, &StoredConstraintKind::kind)->name);
  object.string("name", constraint.name).json("columns", write_ids(constraint.columns));
  if (constraint.condition) object.json("condition", write_expression(constraint.condition));
  if (constraint.kind == ConstraintKind::ForeignKey) {
    object.string("referenced_table", constraint.referenced_table);
    object.json("referenced_columns", write_ids(constraint.referenced_columns));
  }
  return object.finish();
}

std::string write_index(const TableSchema::Index& index) {
  StoredObjectWriter object;
  object.string("name", index.name).flag("unique", index.is_unique);
  object.json("keys", stored_array(index.keys, write_expression));
  if (index.comment) object.string("comment", *index.comment);
  return object.finish();
}

void write_members(const SchemaEntry& /*schema*/, StoredObjectWriter& /*object*/) {}

void write_members(const RegisteredEntry& /*registered*/, StoredObjectWriter& /*object*/) {}

void write_members(const TableEntry& table, StoredObjectWriter& object) {
  object.json("columns", stored_array(table.schema->columns, write_column));
  object.json("constraints", stored_array(table.schema->constraints, write_constraint));
  object.json("indexes", stored_array(table.schema->indexes, write_index));
}

void write_members(const ViewEntry& view, StoredObjectWriter& object) {
  const auto write_name = [](const syntax::Identifier& name) { return stored_string(name.text); };
  const auto write_comment = [](const auto& comment) {
    return StoredObjectWriter().string("column", comment.first).string("comment", comment.second).finish();
  };
  object.string("query", view.text).json("column_names", stored_array(view.column_names, write_name));
  object.json("column_comments", stored_array(view.column_comments, write_comment));
}

void write_members(const syntax::Macro& macro, StoredObjectWriter& object) {
  object.string("text", macro.text);
}

void write_members(const LogicalType& type, StoredObjectWriter& object) {
  object.json("type", write_type(type));
}

void write_members(const SequenceEntry& sequence, StoredObjectWriter& object) {
  const SequenceRules& rules = sequence.rules;
  object.integer("id", sequence.id).integer("start", rules.start).integer("increment", rules.increment);
  object.integer("min", rules.min).integer("max", rules.max).flag("cycle", rules.cycles);
  object.integer("changes", sequence.position.changes).integer("value", sequence.position.value);
  object.flag("used", sequence.position.is_used);
}

// Reading

syntax::ExpressionPtr read_expression(std::optional<Json> text) {
  return text ? syntax::parse_expression(read_stored_string(*text)) : nullptr;
}

std::vector<uint32_t> read_ids(const std::vector<Json>& items) {
  std::vector<uint32_t> ids;
  for (const Json id : items) ids.push_back(read_stored_integer<uint32_t>(id));
  return ids;
}

TableSchema::Column read_column(Json value) {
  StoredObjectReader object(value);
  TableSchema::Column column{
      object.integer<uint32_t>("id"),          object.string("name"),
      read_type(object.get("type")),           object.flag("not_null"),
      read_expression(object.find("default")), read_expression(object.find("generated")),
      object.optional_string("comment")};
  object.finish();
  return column;
}

TableSchema::Constraint read_constraint(Json value) {
  StoredObjectReader object(value);
  const std::string kind = object.string("kind");
  const auto* known = std::ranges::find(kStoredConstraintKinds, kind, &StoredConstraintKind::name);
  if (known == std::end(kStoredConstraintKinds))
    fail_stored_definition(fmt::format("the constraint \"{}\" is unknown", kind));
  TableSchema::Constraint constraint{known->kind, object.string("name"), read_ids(object.items("columns"))};
  if (constraint.kind == ConstraintKind::Check) {
    constraint.condition = read_expression(object.get("condition"));
  } else if (constraint.columns.empty()) {
    fail_stored_definition("a key has no columns");
  }
  if (constraint.kind == ConstraintKind::ForeignKey) {
    constraint.referenced_table = object.string("referenced_table");
    constraint.referenced_columns = read_ids(object.items("referenced_columns"));
    if (constraint.referenced_columns.size() != constraint.columns.size())
      fail_stored_definition("the two ends of a foreign key differ in length");
  }
  object.finish();
  return constraint;
}

TableSchema::Index read_index(Json value) {
  StoredObjectReader object(value);
  TableSchema::Index index{
      object.string("name"), object.flag("unique"), {}, object.optional_string("comment")};
  for (const Json key : object.items("keys")) index.keys.push_back(read_expression(key));
  if (index.keys.empty()) fail_stored_definition("an index has no keys");
  object.finish();
  return index;
}

TableEntry read_table(StoredObjectReader& object) {
  TableSchema schema;
  std::set<uint32_t> ids;
  std::set<std::string> names;
  for (const Json item : object.items("columns")) {
    const TableSchema::Column& column = schema.columns.emplace_back(read_column(item));
    if (!ids.insert(column.id).second || !names.insert(fold_case(column.name)).second)
      fail_stored_definition("two columns have the same id or name");
  }
  if (schema.columns.empty()) fail_stored_definition("a table has no columns");
  for (const Json item : object.items("constraints")) {
    for (const uint32_t id : schema.constraints.emplace_back(read_constraint(item)).columns) {
      if (!ids.contains(id)) fail_stored_definition("a constraint is on a column that its table lacks");
    }
  }
  for (const Json item : object.items("indexes")) schema.indexes.push_back(read_index(item));
  return {std::make_shared<const TableSchema>(std::move(schema))};
}

ViewEntry read_view(StoredObjectReader& object) {
  ViewEntry view{.text = object.string("query")};
  view.query = syntax::parse_query(view.text);
  for (const Json name : object.items("column_names"))
    view.column_names.push_back({std::string(read_stored_string(name))});
  for (const Json item : object.items("column_comments")) {
    StoredObjectReader comment(item);
    view.column_comments[comment.string("column")] = comment.string("comment");
    comment.finish();
  }
  return view;
}

SequenceEntry read_sequence(StoredObjectReader& object) {
  const SequenceRules rules{object.integer<int64_t>("start"), object.integer<int64_t>("increment"),
                            object.integer<int64_t>("min"), object.integer<int64_t>("max"),
                            object.flag("cycle")};
  rules.check();
  const SequencePosition position{object.integer<uint64_t>("changes"), object.integer<int64_t>("value"),
                                  object.flag("used")};
  if (position.value < rules.min || position.value > rules.max)
    fail_stored_definition("a sequence is out of its range");
  return {object.integer<uint64_t>("id"), rules, position,
          std::make_shared<SequenceCounter>(rules, position)};
}

EntryDefinition read_members(StoredObjectReader& object) {
  const std::string kind = object.string("kind");
  if (kind == "schema") return SchemaEntry{};
  if (kind == "table") return read_table(object);
  if (kind == "view") return read_view(object);
  if (kind == "macro") return syntax::parse_macro(object.string("text"));
  if (kind == "type") return read_type(object.get("type"));
  if (kind == "sequence") return read_sequence(object);
  fail_stored_definition(fmt::format("the kind \"{}\" is unknown", kind));
}

}  // namespace

std::string write_definition(const CatalogEntry& entry) {
  const auto* view = entry.as<ViewEntry>();
  if (entry.as<RegisteredEntry>() != nullptr || (view != nullptr && view->text.empty())) {
    fail(ErrorKind::InvalidInput,
         "The view \"{}\" cannot be stored, because it holds data or functions of the program that made it. "
         "Make it a TEMP view, or store its rows in a table",
         entry.name);
  }
  StoredObjectWriter object;
  object.string("kind", entry.noun()).string("name", entry.name);
  if (entry.comment) object.string("comment", *entry.comment);
  std::visit([&](const auto& definition) { write_members(definition, object); }, entry.definition);
  std::string text = object.finish();
  // A definition that does not read back would keep its whole file from opening.
  try {
    read_definition(text);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::IO) throw;
    fail(ErrorKind::InvalidInput, "The {} \"{}\" cannot be stored, because it would not read back. {}",
         entry.noun(), entry.name, error.what());
  }
  return text;
}

CatalogEntry read_definition(std::string_view text) {
  CatalogEntry entry;
  read_stored_document(text, [&](Json value) {
    StoredObjectReader object(value);
    entry = {object.string("name"), read_members(object), object.optional_string("comment")};
    object.finish();
  });
  return entry;
}

}  // namespace thresher
