#include "syntax/grammar.h"

namespace thresher::syntax {

TablePtr Grammar::from_list() {
  Nesting::Level level(nesting_, tokens_.offset());
  TablePtr tables = joined_table();
  while (tokens_.accept(",") && !at_end_of_list()) {
    const size_t offset = tokens_.offset();
    tables = make_table(offset, Join{.left = tables, .right = joined_table()});
    level.wrap(offset);
  }
  return tables;
}

TablePtr Grammar::joined_table() {
  Nesting::Level level(nesting_, tokens_.offset());
  TablePtr left = table_primary();
  while (true) {
    const size_t offset = tokens_.offset();
    Join join{.left = left};
    bool is_cross = false;
    if (!join_operator(join, is_cross)) return left;
    if (is_cross || join.is_natural) {
      join.right = table_primary();
    } else {
      // In `a JOIN b JOIN c ON x ON y`, the right operand runs up to this join's own condition.
      join.right = joined_table();
      if (!tokens_.at("sample", 1) && tokens_.accept("using")) {
        join.using_columns = name_list();
      } else if (tokens_.accept("on")) {
        join.condition = expression();
      } else {
        tokens_.fail_expecting("ON or USING");
      }
    }
    left = make_table(offset, std::move(join));
    level.wrap(offset);
  }
}

/// Takes the words up to and including JOIN, if a join follows.
bool Grammar::join_operator(Join& join, bool& is_cross) {
  static constexpr std::pair<std::string_view, Join::Kind> kKinds[] = {
      {"inner", Join::Kind::Inner}, {"left", Join::Kind::Left}, {"right", Join::Kind::Right},
      {"full", Join::Kind::Full},   {"semi", Join::Kind::Semi}, {"anti", Join::Kind::Anti}};
  const size_t start = tokens_.offset();
  join.is_positional = tokens_.accept("positional");
  if (join.is_positional) join.kind = Join::Kind::Full;
  is_cross = join.is_positional || tokens_.accept("cross");
  if (!is_cross) {
    join.is_natural = tokens_.accept("natural");
    join.is_asof = !join.is_natural && tokens_.accept("asof");
    for (const auto& [word, kind] : kKinds) {
      if (!tokens_.accept(word)) continue;
      join.kind = kind;
      if (kind == Join::Kind::Left || kind == Join::Kind::Right || kind == Join::Kind::Full)
        tokens_.accept("outer");
      break;
    }
  }
  if (tokens_.offset() == start) return tokens_.accept("join");
  tokens_.expect("join");
  return true;
}

TablePtr Grammar::table_primary() {
  Nesting::Level level(nesting_, tokens_.offset(), 0);
  // `name: table` is another way to give an alias.
  std::string prefix = tokens_.at_name() && tokens_.at(":", 1) ? tokens_.take_name().text : "";
  if (!prefix.empty()) tokens_.take();
  Table first = unmodified_table();
  if (Alias alias = prefix.empty() ? table_alias() : Alias{std::move(prefix)}; !alias.name.empty())
    first.alias = std::move(alias);
  TablePtr table = std::make_shared<const Table>(std::move(first));
  while (tokens_.at_any({"tablesample", "pivot", "unpivot"})) {
    const Token& word = tokens_.take();
    table = word.text == "pivot"     ? pivot_clause(table)
            : word.text == "unpivot" ? unpivot_clause(table)
                                     : sample(table);
    level.wrap(word.offset, kQueryNestingCost);
  }
  return table;
}

Table Grammar::unmodified_table() {
  tokens_.accept("lateral");
  Table table{.offset = tokens_.offset()};
  if (tokens_.at("(") && tokens_.at_query(1)) {
    table.node = DerivedTable{parenthesized_query()};
  } else if (tokens_.accept("(")) {
    table = *joined_table();
    tokens_.expect(")");
  } else if (tokens_.at("values") && tokens_.at("(", 1)) {
    tokens_.take();
    table.node = DerivedTable{std::make_shared<const Query>(Query{.body = values(), .offset = table.offset})};
  } else if (at_version_of_table()) {
    const QualifiedName name = name_or_path();
    std::string text;
    for (const std::string& qualifier : name.qualifiers) text += qualifier + '.';
    const ExpressionPtr path =
        make_expression(table.offset, Literal{Literal::Kind::String, text + name.text});
    tokens_.accept("at", "(");
    if (!tokens_.at_any({"version", "timestamp"})) tokens_.fail_expecting("VERSION or TIMESTAMP");
    const std::string unit = tokens_.take().text;
    tokens_.expect("=>");
    table.node =
        TableFunction{{.name = "lake_scan", .arguments = {path, expression()}, .argument_names = {"", unit}}};
    tokens_.expect(")");
  } else if (tokens_.peek().kind == Token::Kind::String) {
    table.node = NamedTable{.name = tokens_.take().text, .is_string = true};
  } else if (tokens_.at_name() || (tokens_.at("glob") && tokens_.at("(", 1))) {
    table.node = named_table_or_function();
  } else {
    tokens_.fail_expecting("a table");
  }
  return table;
}

/// One version of a lake table: its path or its name, and AT (VERSION => n).
bool Grammar::at_version_of_table() const {
  size_t last = 0;
  while (last < 4 && tokens_.at(".", last + 1)) last += 2;
  return tokens_.at("at", last + 1) && tokens_.at("(", last + 2) &&
         (tokens_.peek().kind == Token::Kind::String || tokens_.at("=>", last + 4));
}

decltype(Table::node) Grammar::named_table_or_function() {
  const size_t offset = tokens_.offset();
  size_t last = 0;
  while (last < 4 && tokens_.at(".", last + 1)) last += 2;
  if (!tokens_.at("(", last + 1)) {
    QualifiedName name = qualified_name();
    return NamedTable{std::move(name.text), std::move(name.qualifiers)};
  }
  Qualifiers qualifiers;
  for (; last > 0; last -= 2) {
    qualifiers.push_back(tokens_.take_label().text);
    tokens_.take();
  }
  const ExpressionPtr function = call(nullptr, std::move(qualifiers));
  if (!function->as<Call>()) throw Error(ErrorKind::Parser, "This is not a table function", offset);
  return TableFunction{*function->as<Call>(), tokens_.accept("with", "ordinality")};
}

Alias Grammar::table_alias() {
  if (!tokens_.accept("as") && !tokens_.at_name()) return {};
  Alias alias{tokens_.take_name().text};
  if (tokens_.at("(")) alias.columns = name_list();
  return alias;
}

/// `size`, `size (method [, seed])` or `method(size)`, and perhaps `REPEATABLE (seed)`. Every method gives
/// each row the same chance.
TablePtr Grammar::sample(TablePtr source) {
  const size_t offset = tokens_.offset();
  const auto method = [&] {
    if (!tokens_.at_any({"reservoir", "bernoulli", "system"}))
      tokens_.fail_expecting("RESERVOIR, BERNOULLI or SYSTEM");
    tokens_.take();
  };
  Sample sample{std::move(source)};
  if (tokens_.at_name()) method();
  const bool is_enclosed = tokens_.accept("(");
  sample.size = primary();
  sample.is_percentage = tokens_.accept("%") || tokens_.accept("percent");
  if (!sample.is_percentage) tokens_.accept("rows");
  if (is_enclosed) {
    tokens_.expect(")");
  } else if (tokens_.accept("(")) {
    method();
    if (tokens_.accept(",")) sample.seed = primary();
    tokens_.expect(")");
  }
  if (tokens_.accept("repeatable")) sample.seed = primary();
  return make_table(offset, std::move(sample));
}

}  // namespace thresher::syntax
