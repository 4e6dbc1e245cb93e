#include "syntax/grammar.h"

namespace thresher::syntax {
namespace {

TablePtr share(Table table) { return std::make_shared<const Table>(std::move(table)); }

}  // namespace

TablePtr Grammar::from_list() {
  Nesting::Level level(nesting_, tokens_.offset());
  TablePtr tables = joined_table();
  while (tokens_.accept(",") && !at_end_of_list()) {
    const size_t offset = tokens_.offset();
    tables = share({Join{.left = tables, .right = joined_table()}, {}, offset});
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
      if (tokens_.accept("using")) {
        join.using_columns = name_list();
      } else if (tokens_.accept("on")) {
        join.condition = expression();
      } else {
        tokens_.fail_expecting("ON or USING");
      }
    }
    left = share({std::move(join), {}, offset});
    level.wrap(offset);
  }
}

/// Takes the words up to and including JOIN, if a join follows.
bool Grammar::join_operator(Join& join, bool& is_cross) {
  static constexpr std::pair<std::string_view, Join::Kind> kKinds[] = {
      {"inner", Join::Kind::Inner}, {"left", Join::Kind::Left}, {"right", Join::Kind::Right},
      {"full", Join::Kind::Full},   {"semi", Join::Kind::Semi}, {"anti", Join::Kind::Anti}};
  tokens_.refuse("positional", "POSITIONAL JOIN");
  const size_t start = tokens_.offset();
  is_cross = tokens_.accept("cross");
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
  } else if (tokens_.peek().kind == Token::Kind::String) {
    table.node = NamedTable{tokens_.take().text};
  } else if (tokens_.at_name() && tokens_.at("(", 1)) {
    const ExpressionPtr function = call();
    table.node = TableFunction{function->as<Call>()->name, function->as<Call>()->arguments};
    if (tokens_.at("ordinality", 1)) tokens_.refuse("with", "WITH ORDINALITY");
  } else if (tokens_.at_name()) {
    table.node = NamedTable{table_name().text};
  } else {
    tokens_.fail_expecting("a table");
  }
  if (tokens_.accept("as") || tokens_.at_name()) table.alias = table_alias();
  tokens_.refuse("tablesample", "sampling");
  tokens_.refuse("pivot", "PIVOT");
  tokens_.refuse("unpivot", "UNPIVOT");
  return share(std::move(table));
}

Alias Grammar::table_alias() {
  Alias alias{tokens_.take_name().text};
  if (tokens_.at("(")) alias.columns = name_list();
  return alias;
}

}  // namespace thresher::syntax
