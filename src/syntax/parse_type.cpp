#include <charconv>

#include <utility>
#include "base/names.h"
#include "syntax/grammar.h"
#include "syntax/parser.h"

namespace thresher::syntax {

TypeName parse_type(std::string_view text) { return Grammar(text).lone_type(); }

TypeName Grammar::lone_type() {
  TypeName type = type_name();
  if (tokens_.peek().kind != Token::Kind::End) tokens_.fail_expecting("the end of the type");
  return type;
}

TypeName Grammar::type_name() {
  Nesting::Level level(nesting_, tokens_.offset());

  TypeName type = tokens_.at_any({"struct", "row", "union", "map", "tuple"}) ? nested_type() : simple_type();
  while (tokens_.at_any({"[", "array"})) {
    const size_t offset = tokens_.offset();
    tokens_.accept("array");
    TypeName list{{"LIST", offset}};
    if (tokens_.accept("[")) {
      if (tokens_.peek().kind == Token::Kind::Number) list.modifiers.push_back(type_modifier());
      tokens_.expect("]");
    }
    list.children.push_back(std::move(type));
    type = std::move(list);
    level.wrap(offset);
  }
  return type;
}

TypeName Grammar::nested_type() {
  const bool has_names = !tokens_.at_any({"map", "tuple"});
  const Token& word = tokens_.take();
  TypeName type{{word.text == "row" ? "STRUCT" : upper_case(word.text), word.offset}};
  tokens_.expect("(");
  type.children = list_of([&] {
    if (has_names) type.child_names.push_back(tokens_.take_label());
    return type_name();
  });
  tokens_.expect(")");
  return type;
}

TypeName Grammar::simple_type() {
  if (const size_t offset = tokens_.offset(); tokens_.accept("enum", "(")) {
    TypeName type{{"ENUM", offset}};
    type.labels = list_of([&] {
      if (tokens_.peek().kind != Token::Kind::String) tokens_.fail_expecting("a label in quotes");
      return tokens_.take().text;
    });
    tokens_.expect(")");
    return type;
  }
  if (!tokens_.at_name()) tokens_.fail_expecting("a type");
  TypeName type{tokens_.take_name()};
  // After `::`, a dot may instead chain a call.
  while (type.qualifiers.size() < 2 && !tokens_.at("(", 2) && tokens_.accept("."))
    type.qualifiers.push_back(std::exchange(type.name.text, tokens_.take_label().text));
  if (same_name(type.name.text, "double") && tokens_.accept("precision")) type.name.text = "DOUBLE";
  if (same_name(type.name.text, "character") || same_name(type.name.text, "char")) tokens_.accept("varying");
  if (tokens_.accept("(")) {
    type.modifiers = list_of([&] { return type_modifier(); });
    tokens_.expect(")");
  }
  if (tokens_.accept("with", "time")) {
    tokens_.expect("zone");
    type.name.text = upper_case(type.name.text) + " WITH TIME ZONE";
  } else if (tokens_.accept("without", "time")) {
    tokens_.expect("zone");
  }
  if (tokens_.accept("collate")) type.collation = collation_name();
  return type;
}

int Grammar::type_modifier() {
  const std::string& text = tokens_.peek().text;
  int value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) tokens_.fail_expecting("a small integer");
  tokens_.take();
  return value;
}

std::string Grammar::collation_name() {
  std::string name = tokens_.take_label().text;
  while (!tokens_.at("(", 2) && tokens_.accept(".")) name += "." + tokens_.take_label().text;
  return name;
}

}  // namespace thresher::syntax
