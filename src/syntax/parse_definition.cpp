#include "base/names.h"
#include "syntax/grammar.h"
#include "syntax/parser.h"

namespace thresher::syntax {

ExpressionPtr parse_expression(std::string_view text) { return Grammar(text).lone_expression(); }

QueryPtr parse_query(std::string_view text) { return Grammar(text).lone_query(); }

Macro parse_macro(std::string_view text) { return Grammar(text).lone_macro(); }

ExpressionPtr Grammar::lone_expression() {
  ExpressionPtr result = expression();
  expect_end_of_definition();
  return result;
}

QueryPtr Grammar::lone_query() {
  QueryPtr result = shared_query();
  expect_end_of_definition();
  return result;
}

Macro Grammar::lone_macro() {
  Macro result = macro();
  expect_end_of_definition();
  return result;
}

void Grammar::expect_end_of_definition() const {
  if (!tokens_.at_end()) tokens_.fail_expecting("the end of the definition");
  if (!parameters_.empty())
    throw Error(ErrorKind::Binder, "A definition that is kept cannot have parameters");
}

Statement::Node Grammar::create() {
  OnConflict on_conflict = tokens_.accept("or", "replace") ? OnConflict::Replace : OnConflict::Fail;
  const bool is_temporary = tokens_.accept("temp") || tokens_.accept("temporary");
  if (accept_secret()) return create_secret(on_conflict);
  const size_t offset = tokens_.offset();
  const ObjectKind kind = object_kind("CREATE");
  if (on_conflict == OnConflict::Fail && tokens_.accept("if", "not")) {
    tokens_.expect("exists");
    on_conflict = OnConflict::Ignore;
  }
  QualifiedName name = qualified_name();
  const auto without_parameters = [&](Statement::Node definition) {
    if (!parameters_.empty())
      throw Error(ErrorKind::Binder, "A definition that is kept cannot have parameters", offset);
    return definition;
  };
  if (kind == ObjectKind::Schema) {
    if (is_temporary) throw Error(ErrorKind::Parser, "A schema cannot be temporary", offset);
    return CreateSchema{std::move(name), on_conflict};
  }
  if (kind == ObjectKind::Macro)
    return without_parameters(CreateMacro{std::move(name), on_conflict, is_temporary, macro()});
  if (kind == ObjectKind::Type) {
    tokens_.expect("as");
    const bool has_query = tokens_.at("(", 1) && tokens_.at_query(2) && tokens_.accept("enum");
    return has_query ? CreateType{std::move(name), on_conflict, is_temporary, parenthesized_query()}
                     : CreateType{std::move(name), on_conflict, is_temporary, type_name()};
  }
  const bool is_view = kind == ObjectKind::View;
  const bool has_only_names = tokens_.at_any({",", ")"}, 2);
  if (!is_view && !has_only_names && tokens_.accept("(")) {
    auto columns = list_of([&] { return column_definition(); });
    tokens_.expect(")");
    return without_parameters(CreateTable{std::move(name), on_conflict, is_temporary, std::move(columns)});
  }
  auto columns = tokens_.at("(") ? name_list() : std::vector<Identifier>{};
  tokens_.expect("as");
  if (!is_view)
    return CreateTableAs{std::move(name), on_conflict, is_temporary, std::move(columns), shared_query()};
  const size_t start = tokens_.offset();
  return without_parameters(CreateView{std::move(name), on_conflict, is_temporary, std::move(columns),
                                       shared_query(), tokens_.text_since(start)});
}

ObjectKind Grammar::object_kind(const std::string& verb) {
  if (tokens_.accept("table")) return ObjectKind::Table;
  if (tokens_.accept("view")) return ObjectKind::View;
  if (tokens_.accept("macro") || tokens_.accept("function")) return ObjectKind::Macro;
  if (tokens_.accept("type")) return ObjectKind::Type;
  if (tokens_.accept("schema")) return ObjectKind::Schema;
  if (tokens_.at_any({"index", "unique"})) tokens_.fail_unsupported("indexes (" + verb + " INDEX)");
  tokens_.refuse("sequence", verb + " SEQUENCE");
  tokens_.fail_expecting("TABLE, VIEW, MACRO, TYPE, SCHEMA or SECRET");
}

ColumnDefinition Grammar::column_definition() {
  const auto refuse_constraints = [&] {
    tokens_.refuse("primary", "key constraints (PRIMARY KEY)");
    tokens_.refuse("unique", "key constraints (UNIQUE)");
    if (tokens_.at_any({"foreign", "references"})) tokens_.fail_unsupported("key constraints (FOREIGN KEY)");
    tokens_.refuse("check", "CHECK constraints");
    tokens_.refuse("constraint", "named constraints");
  };
  refuse_constraints();
  ColumnDefinition column{tokens_.take_name(), type_name()};
  while (true) {
    if (tokens_.accept("not", "null")) {
      column.is_required = true;
    } else if (!column.default_value && tokens_.accept("default")) {
      // A following NOT NULL is not part of it.
      column.default_value = expression(Precedence::Predicate);
    } else if (!tokens_.accept("null")) {
      break;
    }
  }
  refuse_constraints();
  tokens_.refuse("collate", "collations");
  if (tokens_.at_any({"generated", "as"})) tokens_.fail_unsupported("generated columns");
  return column;
}

Macro Grammar::macro() {
  std::set<std::string> names;
  const size_t start = tokens_.offset();
  tokens_.expect("(");
  Macro macro{list_until(")", [&] {
    Identifier name = tokens_.take_name();
    if (!names.insert(fold_case(name.text)).second)
      throw Error(ErrorKind::Parser, "The macro has this parameter twice", name.offset);
    if (tokens_.at_name()) tokens_.fail_unsupported("types of a macro's parameters");
    return SelectItem{tokens_.accept(":=") || tokens_.accept("=>") ? expression() : nullptr,
                      std::move(name.text)};
  })};
  tokens_.expect("as");
  if (tokens_.accept("table")) {
    macro.body = shared_query();
  } else {
    macro.body = expression();
  }
  tokens_.refuse(",", "overloaded macros");
  macro.text = tokens_.text_since(start);
  return macro;
}

Drop Grammar::drop() {
  const ObjectKind kind = object_kind("DROP");
  if (kind == ObjectKind::Macro) tokens_.accept("table");
  const bool if_exists = tokens_.accept("if", "exists");
  Drop drop{kind, qualified_name(), if_exists};
  drop.cascades = !tokens_.accept("restrict") && tokens_.accept("cascade");
  return drop;
}

}  // namespace thresher::syntax
