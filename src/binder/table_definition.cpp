#include "binder/table_definition.h"

#include <algorithm>

#include "base/error.h"
#include "base/names.h"
#include "binder/coercion.h"
#include "binder/descriptions.h"
#include "binder/table_expressions.h"
#include "binder/type_names.h"
#include "catalog/definition_sql.h"
#include "catalog/definitions.h"
#include "syntax/rewrite.h"

namespace thresher {

namespace {

/// No rows, in the table's columns that are not generated.
BoundQuery no_stored_rows(const TableSchema& schema, IdSource& ids) {
  std::vector<Field> fields;
  for (const TableSchema::Column& column : schema.columns) {
    if (!column.generated) fields.push_back({column.name, column.type});
  }
  return constant_rows(fields, {}, ids);
}

}  // namespace

void TableDefinition::add_columns(std::span<const syntax::ColumnDefinition> columns) {
  std::set<std::string> names;
  uint32_t id = 0;
  for (const TableSchema::Column& column : schema_.columns) {
    names.insert(fold_case(column.name));
    id = std::max(id, column.id + 1);
  }
  for (const syntax::ColumnDefinition& written : columns) {
    const auto& [name, offset] = written.name;
    if (!names.insert(fold_case(name)).second)
      fail_at(offset, ErrorKind::Catalog, "Column \"{}\" is defined twice", name);
    if (written.generated && (written.default_value || written.is_required))
      fail_at(offset, ErrorKind::Binder, "The generated column \"{}\" cannot have a DEFAULT or NOT NULL",
              name);
    const LogicalType type = written.type ? bind_type(*written.type, context_.catalog) : TypeId::Null;
    schema_.columns.push_back(
        {id++, name, type, written.is_required, written.default_value, written.generated});
    check_default(schema_.columns.back());
  }
  if (schema_.stored_columns().empty())
    fail(ErrorKind::Binder, "A table needs a column that is not generated");
  if (std::ranges::any_of(columns, [](const auto& column) { return column.generated != nullptr; }))
    check_generated_columns();
}

void TableDefinition::check_default(const TableSchema::Column& column) const {
  if (!column.default_value) return;
  StatementContext statement(context_);
  statement.within(place_, [&] {
    const ExprPtr value = bind_over_columns(*column.default_value, {}, "a DEFAULT", statement);
    locate_errors(column.default_value->offset, [&] { return convert(value, column.type); });
  });
}

void TableDefinition::check_generated_columns() {
  for (TableSchema::Column& column : schema_.columns) {
    if (column.generated) column.generated = unqualified(column.generated);
  }
  StatementContext statement(context_);
  BoundQuery rows = no_stored_rows(schema_, statement.ids());
  statement.within(place_, [&] { add_generated_columns(schema_, rows, statement); });
  for (TableSchema::Column& column : schema_.columns) {
    if (!column.generated) continue;
    const auto computed = std::ranges::find(rows.columns, column.name, &PlanColumn::name);
    if (computed == rows.columns.end())
      fail(ErrorKind::Binder, "The generated column \"{}\" depends on itself, or on one that does",
           column.name);
    column.type = computed->type;
  }
}

syntax::ExpressionPtr TableDefinition::unqualified(const syntax::ExpressionPtr& expression) const {
  return syntax::rewrite_names(expression, [&](syntax::ColumnName name) {
    if (same_name(name.table, name_) && schema_.find_column(name.column) && !schema_.find_column(name.table))
      name.table.clear();
    return name;
  });
}

ExprPtr TableDefinition::bind(const syntax::ExpressionPtr& expression, std::string_view clause) const {
  for (const size_t field : schema_.columns_in(expression))
    stored_column({schema_.columns[field].name, expression->offset}, clause);
  StatementContext statement(context_);
  ExprPtr expr;
  statement.within(place_, [&] {
    expr =
        bind_over_columns(*expression, no_stored_rows(schema_, statement.ids()).columns, clause, statement);
  });
  return expr;
}

size_t TableDefinition::stored_column(const syntax::Identifier& name, std::string_view use) const {
  const size_t field = schema_.column_named(name, name_);
  if (schema_.columns[field].generated)
    fail_at(name.offset, ErrorKind::NotImplemented, "Not supported: {} on the generated column \"{}\"", use,
            name.text);
  return field;
}

std::vector<uint32_t> TableDefinition::key_ids(const std::vector<syntax::Identifier>& names) const {
  std::vector<uint32_t> ids;
  for (const syntax::Identifier& name : names) {
    const uint32_t id = schema_.columns[stored_column(name, "a key")].id;
    if (std::ranges::count(ids, id) > 0)
      fail_at(name.offset, ErrorKind::Binder, "Column \"{}\" is listed twice", name.text);
    ids.push_back(id);
  }
  return ids;
}

void TableDefinition::add_constraints(std::span<const syntax::ConstraintDefinition> constraints) {
  const size_t first = schema_.constraints.size();
  for (const syntax::ConstraintDefinition& written : constraints)
    schema_.constraints.push_back(
        locate_errors(written.name.offset, [&] { return bind_constraint(written); }));
  // A foreign key may refer to a key of its own table that is written after it.
  for (size_t i = 0; i < constraints.size(); ++i) {
    TableSchema::Constraint& constraint = schema_.constraints[first + i];
    if (constraint.kind == syntax::ConstraintKind::ForeignKey) bind_reference(constraints[i], constraint);
  }
  for (const bool is_given : {true, false}) {
    for (size_t i = 0; i < constraints.size(); ++i) {
      TableSchema::Constraint& constraint = schema_.constraints[first + i];
      if (constraints[i].name.text.empty() != is_given)
        constraint.name = name_for(constraint, constraints[i].name);
    }
  }
}

TableSchema::Constraint TableDefinition::bind_constraint(const syntax::ConstraintDefinition& written) {
  TableSchema::Constraint constraint{written.kind, "", key_ids(written.columns)};
  if (written.kind == syntax::ConstraintKind::Check) {
    constraint.condition = unqualified(written.condition);
    convert(bind(constraint.condition, "a CHECK"), TypeId::Boolean);
    for (const size_t field : schema_.columns_in(constraint.condition))
      constraint.columns.push_back(schema_.columns[field].id);
  } else if (written.kind == syntax::ConstraintKind::PrimaryKey) {
    if (schema_.primary_key() != nullptr)
      fail(ErrorKind::Catalog, "The table \"{}\" already has a primary key", name_);
    for (const size_t field : schema_.positions_of(constraint.columns))
      schema_.columns[field].is_required = true;
  }
  return constraint;
}

void TableDefinition::bind_reference(const syntax::ConstraintDefinition& written,
                                     TableSchema::Constraint& key) const {
  const syntax::QualifiedName& name = written.referenced_table;
  const CatalogView view = context_.catalog.from_within(place_);
  const auto is_own = [&](const SchemaRef& each) {
    return each.catalog == place_.catalog && each.name == place_.name;
  };
  const bool is_itself =
      same_name(name.text, name_) && std::ranges::any_of(view.schemas_to_search(name.qualifiers), is_own);
  const std::optional<FoundEntry> other =
      is_itself ? std::nullopt : find_object(view, syntax::ObjectKind::Table, name);
  if (other && !is_own(other->schema))
    fail_at(name.offset, ErrorKind::NotImplemented,
            "Not supported: a foreign key to a table of another schema");
  const TableSchema& parent = other ? other->table_schema() : schema_;
  key.referenced_table = other ? other->entry->name : name_;

  for (const syntax::Identifier& column : written.referenced_columns)
    key.referenced_columns.push_back(parent.columns[parent.column_named(column, name.text)].id);
  if (key.referenced_columns.empty()) {
    if (parent.primary_key() == nullptr)
      fail_at(name.offset, ErrorKind::Binder, "The table \"{}\" has no primary key to refer to", name.text);
    key.referenced_columns = parent.primary_key()->columns;
  }
  if (key.referenced_columns.size() != key.columns.size()) {
    fail_at(name.offset, ErrorKind::Binder, "The foreign key has {} columns, but refers to {}",
            key.columns.size(), key.referenced_columns.size());
  }
  if (!parent.has_unique_constraint(key.referenced_columns)) {
    fail_at(name.offset, ErrorKind::Binder,
            "The table \"{}\" has no primary key or UNIQUE constraint on just these columns", name.text);
  }
  for (size_t i = 0; i < key.columns.size(); ++i) {
    const TableSchema::Column& ours = schema_.columns[schema_.position_of(key.columns[i])];
    const TableSchema::Column& theirs = parent.columns[parent.position_of(key.referenced_columns[i])];
    if (ours.type == theirs.type) continue;
    fail_at(written.columns[i].offset, ErrorKind::Binder,
            "The column \"{}\" is {}, but refers to \"{}\", which is {}", ours.name, ours.type.to_string(),
            theirs.name, theirs.type.to_string());
  }
}

bool TableDefinition::has_name(const std::string& name) const {
  const auto is_named = [&](const auto& other) { return same_name(other.name, name); };
  return std::ranges::any_of(schema_.constraints, is_named) || std::ranges::any_of(schema_.indexes, is_named);
}

std::string TableDefinition::unused_name(const syntax::Identifier& name) const {
  if (has_name(name.text))
    fail_at(name.offset, ErrorKind::Catalog,
            "The table \"{}\" already has a constraint or an index named \"{}\"", name_, name.text);
  return name.text;
}

std::string TableDefinition::name_for(const TableSchema::Constraint& constraint,
                                      const syntax::Identifier& given) const {
  if (!given.text.empty()) return unused_name(given);
  const auto table =
      std::make_shared<const CatalogEntry>(name_, TableEntry{std::make_shared<const TableSchema>(schema_)});
  const std::string usual = usual_name(context_.catalog, {place_, table}, constraint);
  std::string name = usual;
  for (int number = 2; has_name(name); ++number) name = fmt::format("{}_{}", usual, number);
  return name;
}

void TableDefinition::add_index(const syntax::CreateIndex& index) {
  TableSchema::Index added{unused_name(index.name), index.is_unique};
  for (const syntax::ExpressionPtr& written : index.keys) {
    const ExprPtr key = bind(added.keys.emplace_back(unqualified(written)), "an index");
    if (is_volatile(*key) || columns_of(*key).empty())
      fail_at(written->offset, ErrorKind::Binder,
              "The key of an index must follow from columns of its table");
  }
  schema_.indexes.push_back(std::move(added));
}

void TableDefinition::set_default(const syntax::Identifier& column, const syntax::ExpressionPtr& value) {
  TableSchema::Column& changed = schema_.columns[stored_column(column, "a DEFAULT")];
  changed.default_value = value;
  check_default(changed);
}

void TableDefinition::set_required(const syntax::Identifier& column, bool is_required) {
  TableSchema::Column& changed = schema_.columns[stored_column(column, "NOT NULL")];
  const TableSchema::Constraint* key = schema_.primary_key();
  if (!is_required && key != nullptr && std::ranges::count(key->columns, changed.id) > 0)
    fail_at(column.offset, ErrorKind::Catalog, "The column \"{}\" is in the primary key, and cannot be NULL",
            changed.name);
  changed.is_required = is_required;
}

size_t TableDefinition::set_type(const syntax::Alter::SetType& change) {
  const size_t field = stored_column(change.column, "a change of type");
  const LogicalType type = change.type ? bind_type(*change.type, context_.catalog)
                                       : bind(unqualified(change.value), "USING")->type.plain();
  schema_.columns[field].type = type;
  // All that reads the column must still make sense.
  StatementContext(context_).expanding("table", name_, change.column.offset, [&] {
    check_default(schema_.columns[field]);
    check_generated_columns();
    for (const TableSchema::Constraint& constraint : schema_.constraints) {
      if (constraint.condition) convert(bind(constraint.condition, "a CHECK"), TypeId::Boolean);
    }
    for (const TableSchema::Index& index : schema_.indexes) {
      for (const syntax::ExpressionPtr& key : index.keys) bind(key, "an index");
    }
  });
  return field;
}

}  // namespace thresher
