#include "base/error.h"
#include "base/names.h"
#include "syntax/grammar.h"

namespace thresher::syntax {

bool Grammar::at_table_constraint() const {
  return tokens_.at_any({"constraint", "primary", "unique", "check", "foreign"});
}

void Grammar::table_element(TableElements& elements) {
  if (!at_table_constraint()) return column_definition(elements);
  Identifier name{"", tokens_.offset()};
  if (tokens_.accept("constraint")) name = tokens_.take_name();
  elements.constraints.push_back(constraint(std::move(name), nullptr));
}

void Grammar::column_definition(TableElements& elements) {
  ColumnDefinition column{tokens_.take_name()};
  const auto at_generated = [&] {
    return tokens_.at("as") || (tokens_.at("generated") && tokens_.at_any({"always", "by"}, 1));
  };
  if (!at_generated()) column.type = type_name();
  while (true) {
    Identifier name{"", tokens_.offset()};
    if (tokens_.accept("constraint")) name = tokens_.take_name();
    if (tokens_.accept("not", "null")) {
      column.is_required = true;
    } else if (!column.default_value && tokens_.accept("default")) {
      // A following NOT NULL is not part of it.
      column.default_value = expression(Precedence::Is);
    } else if (!column.generated && at_generated()) {
      if (tokens_.at("by", 1) || tokens_.at("identity", 3))
        tokens_.fail_unsupported("identity columns; use a sequence and DEFAULT nextval('name')");
      tokens_.accept("generated", "always");
      tokens_.expect("as");
      tokens_.expect("(");
      column.generated = expression();
      tokens_.expect(")");
      tokens_.refuse("stored",
                     "STORED generated columns; leave the word out to have it computed when it is read");
      tokens_.accept("virtual");
    } else if (!name.text.empty() || tokens_.at_any({"primary", "unique", "check", "references"})) {
      elements.constraints.push_back(constraint(std::move(name), &column.name));
    } else if (column.type && tokens_.accept("collate")) {
      column.type->collation = collation_name();
    } else if (tokens_.accept("using", "compression")) {
      // Each row group chooses its own encoding.
      tokens_.take();
    } else if (!tokens_.accept("null")) {
      break;
    }
  }
  elements.columns.push_back(std::move(column));
}

ConstraintDefinition Grammar::constraint(Identifier name, const Identifier* column) {
  using enum ConstraintKind;
  ConstraintDefinition constraint{.name = std::move(name)};
  if (tokens_.accept("check")) {
    tokens_.expect("(");
    constraint.condition = expression();
    tokens_.expect(")");
    return constraint;
  }
  if (tokens_.accept("primary", "key")) {
    constraint.kind = PrimaryKey;
  } else if (tokens_.accept("unique")) {
    constraint.kind = Unique;
    tokens_.refuse("nulls", "UNIQUE NULLS [NOT] DISTINCT; NULLs are always distinct");
  } else if (column != nullptr ? tokens_.at("references") : tokens_.accept("foreign", "key")) {
    constraint.kind = ForeignKey;
  } else {
    tokens_.fail_expecting("PRIMARY KEY, UNIQUE, CHECK or a foreign key");
  }
  constraint.columns = column != nullptr ? std::vector{*column} : name_list();
  if (constraint.kind == ForeignKey) {
    tokens_.expect("references");
    constraint.referenced_table = qualified_name();
    if (tokens_.at("(")) constraint.referenced_columns = name_list();
    referential_actions();
  }
  tokens_.refuse("deferrable", "deferred constraints; each statement is checked at its end");
  tokens_.accept("not", "deferrable");
  return constraint;
}

void Grammar::referential_actions() {
  while (tokens_.accept("on", "delete") || tokens_.accept("on", "update")) {
    if (tokens_.at_any({"cascade", "set"}))
      tokens_.fail_unsupported("CASCADE, SET NULL and SET DEFAULT in a foreign key");
    if (!tokens_.accept("no", "action") && !tokens_.accept("restrict"))
      tokens_.fail_expecting("NO ACTION or RESTRICT");
  }
}

TableOptions Grammar::table_options() {
  TableOptions options;
  if (tokens_.accept("partitioned", "by")) {
    tokens_.expect("(");
    options.partitions = list_until(")", [&] { return partition_term(); });
  }
  if (!tokens_.accept("with", "(") && !tokens_.accept("tblproperties", "(")) return options;
  const auto word = [&] {
    if (tokens_.at_end() || tokens_.peek().kind == Token::Kind::Symbol)
      tokens_.fail_expecting("'name' = 'value'");
    return tokens_.take().text;
  };
  do {
    const std::string name = word();
    tokens_.expect("=");
    options.properties[name] = word();
  } while (tokens_.accept(","));
  tokens_.expect(")");
  return options;
}

PartitionTerm Grammar::partition_term() {
  if (!tokens_.at("(", 1)) return {tokens_.take_label()};
  std::string transform = fold_case(tokens_.take().text);
  tokens_.take();
  // Spark has the periods in the plural too.
  if (transform.ends_with('s')) transform.pop_back();
  if (tokens_.peek().kind == Token::Kind::Number) {
    transform += '[' + tokens_.take().text + ']';
    tokens_.expect(",");
  }
  Identifier column = tokens_.take_label();
  tokens_.expect(")");
  return {std::move(column), std::move(transform)};
}

PartitionTerm Grammar::lone_partition_term() {
  PartitionTerm term = partition_term();
  if (!tokens_.at_end()) tokens_.fail_expecting("the end of the partition");
  return term;
}

namespace {

/// Computes a column anew, with `change` applied to the struct that has the path's last field. That struct
/// becomes the call's first argument.
Alter::SetType with_struct_changed(std::span<const Identifier> path, Call change) {
  const size_t offset = path[0].offset;
  ExpressionPtr value;
  for (size_t depth = path.size() - 1; depth > 0; --depth) {
    ExpressionPtr owner = make_expression(offset, ColumnName{"", path[0].text});
    for (const Identifier& field : path.subspan(1, depth - 1))
      owner = make_expression(offset, FieldAccess{owner, field.text});
    change.arguments[0] = owner;
    const Case::Branch unless_null{make_expression(offset, IsNull{owner, true}),
                                   make_expression(offset, change)};
    value = make_expression(offset, Case{nullptr, {unless_null}});
    change = {
        .name = "struct_update", .arguments = {nullptr, value}, .argument_names = {"", path[depth - 1].text}};
  }
  return {path[0], std::nullopt, value};
}

/// An empty name drops the field.
Alter::SetType with_field_renamed(std::span<const Identifier> path, const std::string& name) {
  const auto text = [&](const std::string& each) {
    return make_expression(path.back().offset, Literal{Literal::Kind::String, each});
  };
  return with_struct_changed(path, {"struct renamed", {nullptr, text(path.back().text), text(name)}});
}

}  // namespace

Alter Grammar::alter() {
  const size_t offset = tokens_.offset();
  if (!tokens_.at_any({"table", "view", "sequence"})) {
    if (tokens_.at_name()) tokens_.fail_unsupported("ALTER of anything but a table, a view or a sequence");
    tokens_.fail_expecting("TABLE, VIEW or SEQUENCE");
  }
  Alter alter{.kind = object_kind()};
  alter.if_exists = tokens_.accept("if", "exists");
  alter.name = name_or_path();
  if (alter.kind != ObjectKind::Table && !(tokens_.at("rename") && tokens_.at("to", 1)))
    tokens_.fail_unsupported("ALTER VIEW and ALTER SEQUENCE, except for RENAME TO");
  alter.action = alter_action();
  tokens_.refuse(",", "several changes in one ALTER TABLE");
  refuse_parameters(offset);
  return alter;
}

Alter::Action Grammar::alter_action() {
  if (tokens_.accept("rename", "to")) return Alter::Rename{tokens_.take_name()};
  if (tokens_.accept("rename")) {
    tokens_.refuse("constraint", "renaming a constraint");
    const std::vector<Identifier> path = altered_column();
    tokens_.expect("to");
    if (path.size() > 1) return with_field_renamed(path, tokens_.take_name().text);
    return Alter::RenameColumn{path[0], tokens_.take_name()};
  }
  if (tokens_.accept("add")) {
    Alter::Add add;
    tokens_.accept("column");
    add.if_not_exists = if_not_exists(OnConflict::Fail) == OnConflict::Ignore;
    if (tokens_.at(".", 1)) {
      if (add.if_not_exists) tokens_.fail_unsupported("IF NOT EXISTS for a field of a struct");
      const std::vector<Identifier> path = altered_column();
      const size_t offset = path[0].offset;
      const Cast value{make_expression(offset, Literal{Literal::Kind::Null}), type_name()};
      return with_struct_changed(path, {.name = "struct_insert",
                                        .arguments = {nullptr, make_expression(offset, value)},
                                        .argument_names = {"", path.back().text}});
    }
    table_element(add.elements);
    return add;
  }
  if (tokens_.accept("drop")) {
    const bool is_constraint = !tokens_.accept("column") && tokens_.accept("constraint");
    const bool if_exists = tokens_.accept("if", "exists");
    const std::vector<Identifier> path = altered_column();
    const bool cascades = !tokens_.accept("restrict") && tokens_.accept("cascade");
    if (path.size() > 1 && (is_constraint || if_exists))
      tokens_.fail_unsupported("IF EXISTS or CONSTRAINT for a field of a struct");
    if (path.size() > 1) return with_field_renamed(path, "");
    Identifier name = path[0];
    if (is_constraint) return Alter::DropConstraint{std::move(name), if_exists};
    return Alter::DropColumn{std::move(name), if_exists, cascades};
  }
  if (tokens_.accept("alter")) return alter_column();
  if (tokens_.at_any({"set", "reset"})) tokens_.fail_unsupported("ALTER TABLE ... SET and RESET");
  tokens_.fail_expecting("ADD, ALTER, DROP or RENAME");
}

Alter::Action Grammar::alter_column() {
  tokens_.accept("column");
  Identifier column = tokens_.take_name();
  tokens_.refuse(".", "ALTER COLUMN of one field of a struct; change the column's TYPE");
  if (tokens_.accept("set", "default")) return Alter::SetDefault{std::move(column), expression()};
  if (tokens_.accept("drop", "default")) return Alter::SetDefault{std::move(column)};
  if (tokens_.at_any({"set", "drop"}) && tokens_.at("not", 1)) {
    const bool is_required = tokens_.take().text == "set";
    tokens_.take();
    tokens_.expect("null");
    return Alter::SetRequired{std::move(column), is_required};
  }
  tokens_.accept("set", "data");
  if (!tokens_.accept("type")) tokens_.fail_expecting("TYPE, SET or DROP");
  Alter::SetType change{std::move(column)};
  if (!tokens_.at("using")) change.type = type_name();
  if (tokens_.accept("using")) change.value = expression();
  return change;
}

std::vector<Identifier> Grammar::altered_column() {
  constexpr size_t kLongestPath = 64;
  tokens_.accept("column");
  std::vector<Identifier> path = {tokens_.take_name()};
  while (path.size() < kLongestPath && tokens_.accept(".")) path.push_back(tokens_.take_name());
  return path;
}

}  // namespace thresher::syntax
