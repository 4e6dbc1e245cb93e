#include <charconv>
#include <utility>
#include "base/error.h"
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
  refuse_parameters(0);
}

void Grammar::refuse_parameters(size_t offset) const {
  if (!parameters_.empty())
    fail_at(offset, ErrorKind::Binder, "A definition that is kept cannot have parameters");
}

OnConflict Grammar::if_not_exists(OnConflict on_conflict) {
  if (on_conflict != OnConflict::Fail || !tokens_.accept("if", "not")) return on_conflict;
  tokens_.expect("exists");
  return OnConflict::Ignore;
}

Statement::Node Grammar::create() {
  OnConflict on_conflict = tokens_.accept("or", "replace") ? OnConflict::Replace : OnConflict::Fail;
  const bool is_temporary = tokens_.accept("temp") || tokens_.accept("temporary");
  if (accept_secret()) return create_secret(on_conflict);
  const size_t offset = tokens_.offset();
  if (tokens_.accept("unique", "index")) return create_index(on_conflict, true);
  const ObjectKind kind = object_kind();
  if (kind == ObjectKind::Index) return create_index(on_conflict, false);
  on_conflict = if_not_exists(on_conflict);
  QualifiedName name = qualified_name();
  const auto without_parameters = [&](Statement::Node definition) {
    refuse_parameters(offset);
    return definition;
  };
  if (kind == ObjectKind::Sequence) return sequence_options({std::move(name), on_conflict, is_temporary});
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
    CreateTable table{std::move(name), on_conflict, is_temporary};
    do {
      table_element(table.elements);
    } while (tokens_.accept(",") && !at_end_of_list());
    tokens_.expect(")");
    table.options = table_options();
    return without_parameters(std::move(table));
  }
  auto columns = tokens_.at("(") ? name_list() : std::vector<Identifier>{};
  TableOptions options = is_view ? TableOptions() : table_options();
  tokens_.expect("as");
  if (!is_view) {
    QueryPtr query = shared_query();
    if (!tokens_.accept("with", "data") && tokens_.accept("with", "no")) {
      tokens_.expect("data");
      query = std::make_shared<const Query>(
          Query{.body = select_all_from(make_table(offset, DerivedTable{query})),
                .limit = make_expression(offset, Literal{Literal::Kind::Number, "0"}),
                .offset = offset});
    }
    return CreateTableAs{std::move(name),    on_conflict,      is_temporary,
                         std::move(columns), std::move(query), std::move(options)};
  }
  const size_t start = tokens_.offset();
  return without_parameters(CreateView{std::move(name), on_conflict, is_temporary, std::move(columns),
                                       shared_query(), tokens_.text_since(start)});
}

ObjectKind Grammar::object_kind() {
  if (tokens_.accept("table")) return ObjectKind::Table;
  if (tokens_.accept("view")) return ObjectKind::View;
  if (tokens_.accept("macro") || tokens_.accept("function")) return ObjectKind::Macro;
  if (tokens_.accept("type")) return ObjectKind::Type;
  if (tokens_.accept("schema")) return ObjectKind::Schema;
  if (tokens_.accept("sequence")) return ObjectKind::Sequence;
  if (tokens_.accept("index")) return ObjectKind::Index;
  tokens_.refuse("trigger", "triggers");
  tokens_.refuse("materialized", "materialized views");
  tokens_.fail_expecting("TABLE, VIEW, MACRO, TYPE, SEQUENCE, INDEX, SCHEMA or SECRET");
}

CreateSequence Grammar::sequence_options(CreateSequence sequence) {
  const auto set = [&](std::optional<int64_t>& option) {
    if (option) fail_at(tokens_.offset(), ErrorKind::Parser, "The sequence has this option twice");
    option = signed_integer();
  };
  while (true) {
    if (tokens_.accept("start", "with") || tokens_.accept("start")) {
      set(sequence.start);
    } else if (tokens_.accept("increment", "by") || tokens_.accept("increment")) {
      set(sequence.increment);
    } else if (tokens_.accept("minvalue")) {
      set(sequence.min);
    } else if (tokens_.accept("maxvalue")) {
      set(sequence.max);
    } else if (tokens_.accept("cycle")) {
      sequence.cycles = true;
    } else if (!tokens_.accept("no", "cycle") && !tokens_.accept("no", "minvalue") &&
               !tokens_.accept("no", "maxvalue")) {
      return sequence;
    }
  }
}

int64_t Grammar::signed_integer() {
  std::string text = !tokens_.accept("+") && tokens_.accept("-") ? "-" : "";
  text += tokens_.peek().text;
  std::erase(text, '_');
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size())
    tokens_.fail_expecting("an integer of 64 bits");
  tokens_.take();
  return number;
}

CreateIndex Grammar::create_index(OnConflict on_conflict, bool is_unique) {
  CreateIndex index{.on_conflict = if_not_exists(on_conflict), .is_unique = is_unique};
  index.name = tokens_.take_name();
  tokens_.expect("on");
  index.table = qualified_name();
  if (tokens_.accept("using") && !tokens_.accept("art")) tokens_.fail_unsupported("this kind of index");
  tokens_.expect("(");
  index.keys = list_of([&] {
    ExpressionPtr key = expression();
    if (tokens_.at_any({"asc", "desc"})) tokens_.take();
    if (!tokens_.accept("nulls", "first")) tokens_.accept("nulls", "last");
    return key;
  });
  tokens_.expect(")");
  tokens_.refuse("where", "partial indexes");
  tokens_.refuse("with", "options of an index");
  refuse_parameters(index.name.offset);
  return index;
}

Comment Grammar::comment() {
  const bool is_column = tokens_.accept("column");
  tokens_.refuse("database", "a comment on a database");
  Comment comment{is_column ? ObjectKind::Table : object_kind()};
  if (comment.kind == ObjectKind::Macro) tokens_.accept("table");
  if (is_column) {
    comment.name.offset = tokens_.offset();
    comment.name.text = tokens_.take_name().text;
    do {
      tokens_.expect(".");
      if (comment.column)
        comment.name.qualifiers.push_back(std::exchange(comment.name.text, comment.column->text));
      comment.column = tokens_.take_label();
    } while (comment.name.qualifiers.size() < 2 && tokens_.at("."));
  } else {
    comment.name = qualified_name();
  }
  tokens_.expect("is");
  if (tokens_.accept("null")) return comment;
  if (tokens_.peek().kind != Token::Kind::String) tokens_.fail_expecting("a string or NULL");
  comment.text = tokens_.take().text;
  return comment;
}

Macro Grammar::macro() {
  const size_t start = tokens_.offset();
  Macro macro;
  do {
    const size_t offset = tokens_.offset();
    if (macro.overloads.emplace_back(macro_overload()).body.index() != macro.overloads[0].body.index())
      fail_at(offset, ErrorKind::Parser, "The overloads of a macro must all give a table, or all a value");
  } while (tokens_.accept(","));
  macro.text = tokens_.text_since(start);
  return macro;
}

Macro::Overload Grammar::macro_overload() {
  std::set<std::string> names;
  tokens_.expect("(");
  Macro::Overload overload{list_until(")", [&] {
    Identifier name = tokens_.take_name();
    if (!names.insert(fold_case(name.text)).second)
      throw Error(ErrorKind::Parser, "The macro has this parameter twice", name.offset);
    Macro::Parameter parameter{std::move(name.text)};
    if (!tokens_.at_any({",", ")", ":=", "=>"})) parameter.type = type_name();
    if (tokens_.accept(":=") || tokens_.accept("=>")) parameter.default_value = expression();
    return parameter;
  })};
  tokens_.expect("as");
  if (tokens_.accept("table")) {
    overload.body = shared_query();
  } else {
    overload.body = expression();
  }
  return overload;
}

Drop Grammar::drop() {
  const ObjectKind kind = object_kind();
  if (kind == ObjectKind::Macro) tokens_.accept("table");
  const bool if_exists = tokens_.accept("if", "exists");
  Drop drop{kind, qualified_name(), if_exists};
  tokens_.refuse(",", "dropping several objects in one statement");
  drop.cascades = !tokens_.accept("restrict") && tokens_.accept("cascade");
  return drop;
}

}  // namespace thresher::syntax
